"""The smallest sets that meet a goal, and the Pareto front of size, security and failure."""

import bisect
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from ..errors import Error, ParameterError, shown
from ..estimators import CostModel, failure_probability
from ..estimators.numerics import Reals
from ..inputs import as_choice, as_integer, as_real
from ..problems import format_value
from ..registry import design_of
from ..schemes.base import Parameters
from ..schemes.lwe_kex import LWEKex
from .grids import Grid, Maker
from .results import Results, Row, row_of
from .security import SecurityModel, as_level
from .spaces import is_sound, space_of, with_enough_vectors
from .sweeps import MAX_POINTS, point_limit
from .workers import Job


@dataclass(frozen=True, repr=False)
class Front(Results):
    """The sets that meet the goal and that no other beats in size, security and failure at once.

    The smallest comes first. `minimised` names the column of the size that counted.
    """

    minimised: str = "size"

    @property
    def best(self) -> Parameters:
        """The smallest set, and of several the most secure."""
        if not self.rows:
            cause = "The search was interrupted" if self.interrupted else "No set meets the goal"
            raise ParameterError(f"{cause}, so there is no best. {self.remarks[0]}")
        return cast(Parameters, self.rows[0].params)


def _figures(row: Any, size: str) -> tuple[int, float, float]:
    """Less is better in each."""
    return getattr(row, size), -row.security, row.log2_failure


def pareto_front(rows: Iterable[Row], size: str) -> list[Row]:
    """In order of size. Of rows with the same three figures, the first stays."""
    front = []
    # A staircase of what smaller sets achieve: as weakness rises, failure falls.
    weaknesses: list[float] = []
    failures: list[float] = []
    for row in sorted(rows, key=lambda row: _figures(row, size)):
        _, weakness, failure = _figures(row, size)
        end = bisect.bisect_right(weaknesses, weakness)
        if end and failures[end - 1] <= failure:
            continue
        start = end
        while end < len(failures) and failures[end] >= failure:
            end += 1
        weaknesses[start:end], failures[start:end] = [weakness], [failure]
        front.append(row)
    return front


def _log2_probability(failure: float | str) -> float:
    with suppress(ParameterError):
        return math.log2(as_real(failure, "failure", 2.0**-1000, 1))
    raise ParameterError(
        f"failure is {shown(failure)}, but must be a probability from 2^-1000 to 1. "
        "(In Python, 2^-128 is -126: write 2**-128 or '2^-128'.)"
    )


@dataclass
class _Goal:
    """`known` has the figures of the front so far. It only saves work, so it may be out of date."""

    maker: Maker
    model: SecurityModel
    level: float
    log2_failure: float
    key_bits: int
    size: str
    known: Reals

    def is_beaten(self, row: Row) -> bool:
        figures = _figures(row, self.size)
        return bool(
            ((self.known <= figures).all(axis=1) & (self.known < figures).any(axis=1)).any()
        )

    def row_if_met(self, point: dict[str, Any]) -> Row | None:
        """The quicker tests come first."""
        if self.maker.function is LWEKex:
            point = with_enough_vectors(point, self.key_bits)
        params = cast(Parameters, self.maker(point))
        if not is_sound(params, self.key_bits) or (bits := self.model.at_most(params)) < self.level:
            return None
        failure, sizes = failure_probability(params.failure_model()), params.sizes()
        at_best = Row(
            {}, params, sizes.public_key, sizes.ciphertext, bits, log2_failure=failure.log2
        )
        if failure.log2 > self.log2_failure or self.is_beaten(at_best):
            return None
        if not self.model.rate(params).reaches(self.level):
            return None
        params.reference()  # raises if it cannot run
        return row_of(point, params, self.model, failure)

    def __call__(self, points: list[dict[str, Any]]) -> list[Row]:
        rows = []
        for point in points:
            with suppress(Error):
                rows.append(self.row_if_met(point))
        return [row for row in rows if row is not None]


def _require_a_valid_point(maker: Maker, grid: Grid) -> None:
    """Or a mistyped value would pass for a goal that cannot be met."""
    reasons = Counter[str]()
    for point in grid:
        try:
            maker(point)
            return
        except ParameterError as error:
            reasons[str(error)] += 1
    raise ParameterError(
        f"No point of the space is valid. Most often: {reasons.most_common(1)[0][0]}"
    )


def _summary(values: Any) -> str:
    texts = [format_value(x) for x in (values if len(values) < 5 else values[:2])]
    return ", ".join(texts + ["...", format_value(values[-1])] * (len(values) > 4))


def search(
    family: str | Parameters | type[Parameters],
    security: float | str,
    failure: float | str,
    space: Mapping[str, Any] | None = None,
    *,
    model: str | CostModel = "core-svp",
    attacks: Iterable[str] | str | None = None,
    shape_model: str = "GSA",
    minimise: str = "size",
    key_bits: int = 256,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool = True,
    max_points: int | None = None,
    **fields: Any,
) -> Front:
    """Try every set of the family's space that runs, for `security` bits and `failure` at most.

    Fields that are given replace the space's own values. `minimise` is "public_key", "ciphertext"
    or their sum, "size".

    >>> search("saber", 128, "2^-128", model="quantum", rank=3, log_q=13, mu=8).best
    Saber(rank=3, log_q=13, log_p=10, log_t=4, mu=8)
    """
    subject = family if callable(family) else design_of(family)
    kind = subject if callable(subject) else type(subject)
    default, maker, given = space_of(kind), Maker(subject), {**(space or {}), **fields}
    chosen = dict(zip(maker.field_names(given), given.values(), strict=True))
    grid = Grid(maker, default | chosen, point_limit(max_points, MAX_POINTS))
    _require_a_valid_point(maker, grid)
    size = as_choice(minimise, "size to minimise", ("size", "public_key", "ciphertext"))
    rater, level = SecurityModel.of(model, attacks, shape_model), as_level(security)
    bits = as_integer(key_bits, "key_bits", 1, 256)
    goal = _Goal(maker, rater, level, _log2_probability(failure), bits, size, np.empty((0, 3)))

    front: list[Row] = []

    def collect(found: list[Row]) -> None:
        if found:
            front[:] = pareto_front(front + found, size)
            goal.known = np.array([_figures(row, size) for row in front])

    interrupted = Job(goal, grid, collect, grid.size, "sets").run(executor, workers, progress)
    title = f"{kind.__name__} with {level:g} bits and failure 2^{goal.log2_failure:.4g} at most"
    searched = "; ".join(f"{name} = {_summary(values)}" for name, values in grid.axes.items())
    outcome = "The Pareto front of" if front else "Lower the goal, or widen the space of"
    remark = f"{outcome} {grid.size:,} points: {searched}."
    columns = tuple(front[0].point if front else grid.axes)
    return Front(title, columns, front, rater, interrupted, (remark,), size)
