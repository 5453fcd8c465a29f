"""Choose parameters, and check the predictions by running them. docs/explore.md is the manual."""

from .dangers import Backdoor, steal_reused_secret
from .error_laws import ErrorLaw
from .plots import (
    plot_cost,
    plot_error_tail,
    plot_heat_map,
    plot_noise,
    plot_pareto,
    plot_profile,
    plot_sweep,
)
from .reduction import AttackRun, attack
from .results import Results, Row
from .searching import Front, search
from .simulation import Simulation, simulate
from .solving import Solution, solve
from .sweeps import sweep
from .widgets import sliders

__all__ = [
    "AttackRun",
    "Backdoor",
    "ErrorLaw",
    "Front",
    "Results",
    "Row",
    "Simulation",
    "Solution",
    "attack",
    "plot_cost",
    "plot_error_tail",
    "plot_heat_map",
    "plot_noise",
    "plot_pareto",
    "plot_profile",
    "plot_sweep",
    "search",
    "simulate",
    "sliders",
    "solve",
    "steal_reused_secret",
    "sweep",
]
