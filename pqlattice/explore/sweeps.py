"""Every point of a grid, with its sizes, its security and its failure probability."""

import itertools
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ..errors import Error
from ..estimators import CostModel
from ..inputs import as_integer
from ..problems import LWE
from ..registry import subject_named
from .grids import Design, Grid, Maker, Subject
from .results import Results, Row, failure_of, row_of
from .security import SecurityModel
from .workers import Job

MAX_POINTS = 10**6
MAX_SLOW_POINTS = 10**5
"""For models that search for hybrid or gate-count attacks, which takes some 50 ms a point."""


def point_limit(max_points: int | None, default: int) -> int:
    return default if max_points is None else as_integer(max_points, "max_points", 1, 2**32)


def _rows(
    maker: Maker, model: SecurityModel, failure: bool, points: list[dict[str, Any]]
) -> list[Row]:
    rows = []
    for point in points:
        try:
            design = maker(point)
            rows.append(row_of(point, design, model, failure_of(design) if failure else None))
        except Error as error:
            rows.append(Row(point, note=str(error)))
    return rows


def _first_designs(maker: Maker, grid: Grid) -> list[Design]:
    designs = []
    for point in itertools.islice(grid, 8):
        with suppress(Error):
            designs.append(maker(point))
    return designs


def sweep(
    subject: Subject,
    grid: Mapping[str, Any] | None = None,
    /,
    *,
    model: str | CostModel = "core-svp",
    attacks: Iterable[str] | str | None = None,
    shape_model: str = "GSA",
    failure: bool = True,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool = True,
    max_points: int | None = None,
    **fields: Any,
) -> Results:
    """One row for each combination of the fields' values. An invalid one has its reason.

    The subject is a name, a set or a problem to change, or a family or function to call. `failure`
    says whether to compute failure probabilities, which take most of a scheme's time.

    >>> results = sweep("saber", rank=[2, 3], mu=[8, 9])
    >>> results["block_size"], results[1].note
    ([396, None, 645, None], 'mu is 9, but must be even and below p = 1024.')
    """
    maker, limit = Maker(subject), point_limit(max_points, MAX_POINTS)
    points = Grid(maker, {**(grid or {}), **fields}, limit)
    security = SecurityModel.of(model, attacks, shape_model, only_bare=True)
    if security.is_slow(_first_designs(maker, points)):
        points.require_within(point_limit(max_points, MAX_SLOW_POINTS))
    rows: list[Row] = []
    job = Job(partial(_rows, maker, security, failure), points, rows.extend, points.size, "points")
    interrupted = job.run(executor, workers, progress)
    if not any(isinstance(row.params, LWE) for row in rows):
        security = replace(security, hybrids=())
    name = getattr(subject, "__name__", "") if callable(subject) else subject_named(subject)[0]
    return Results(f"Sweep of {name}", tuple(points.axes), rows, security, interrupted)
