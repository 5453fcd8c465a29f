from .results import Results, Row
from .searching import Front, search
from .simulation import Simulation, simulate
from .solving import Solution, solve
from .sweeps import sweep
