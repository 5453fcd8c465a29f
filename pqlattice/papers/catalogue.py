"""Which function makes each table and plot, and their names."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ..inputs import as_choice
from . import gao, hardness, lwe_kex, newhope, plots, protocol_timings, saber, timings
from .cells import Results
from .comparison import Comparison, compare
from .printed import PAPERS, SHEETS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TABLES: dict[str, Callable[[], Results]] = {
    "newhope-2015-table-1": hardness.newhope_2015,
    "newhope-2015-renyi": partial(newhope.renyi, "newhope-2015", 5, round),
    "newhope-2015-failure": newhope.failure_2015,
    "newhope-2015-text": newhope.text_2015,
    "newhope-2015-table-2": partial(timings.newhope, "newhope-2015"),
    "newhope-2016-table-1": hardness.newhope_2016,
    "newhope-2016-renyi": partial(newhope.renyi, "newhope-2016", 9, math.floor),
    "newhope-2016-failure": newhope.failure_2016,
    "newhope-2016-jarjar": newhope.jarjar,
    "newhope-2016-blurring": newhope.blurring,
    "newhope-2016-text": newhope.text_2016,
    "newhope-2016-table-2": partial(timings.newhope, "newhope-2016"),
    "newhope-2016-jarjar-cycles": partial(timings.steps, "jarjar", "C", "AVX2"),
    "gao-distance": gao.distance,
    "gao-table-1": timings.gao_table_1,
    "gao-table-2": timings.gao_table_2,
    "gao-table-3": gao.table_3,
    "gao-table-4": protocol_timings.gao_table_4,
    "gao-handshake-sizes": gao.handshake_sizes,
    "gao-handshake-times": protocol_timings.gao_handshakes,
    "lwe-kex-figure-4": lwe_kex.figure_4,
    "lwe-kex-figure-5": lwe_kex.figure_5,
    "lwe-kex-sizes": lwe_kex.sizes,
    "lwe-kex-text": lwe_kex.text,
    "lwe-kex-timings": protocol_timings.lwe_kex,
    "saber-table-1": saber.table_1,
    "saber-table-1-security": hardness.saber,
    "saber-table-2": timings.saber_blocks,
    "saber-table-3": saber.table_3,
    "saber-table-3-cycles": timings.saber_and_kyber,
    "saber-table-3-newhope": partial(timings.steps, "newhope", "AVX2"),
    "saber-text": saber.text,
    "scripts-newhope": hardness.newhope_script,
    "scripts-ml-kem": hardness.ml_kem_script,
    "scripts-ml-kem-failure": saber.ml_kem_failure,
}
_PLOTS: "dict[str, tuple[str, Callable[[], Figure]]]" = {
    "newhope-2016-figure-1": ("Figure 1: the lattice and its Voronoi cells", plots.voronoi_cells),
    "newhope-2016-figure-2": ("Figure 2: the sub-cells of a hint", plots.sub_cells),
    "newhope-2016-figure-3": ("Figure 3: blurring the edges", plots.blurring),
}


class Item(NamedTuple):
    name: str
    kind: str  # "table", "timing" or "plot"
    title: str


def _items() -> list[Item]:
    items = [Item(k, "timing" if v.machine else "table", v.title) for k, v in SHEETS.items()]
    items += [Item(name, "plot", title) for name, (title, _) in _PLOTS.items()]
    return [item for paper in PAPERS for item in items if item.name.startswith(paper)]


def contents(names: Iterable[str] | str = ()) -> list[Item]:
    """Every table and plot, or those with these names. A name's first words select them all.

    >>> [item.name for item in contents("LWE kex figure")]
    ['lwe-kex-figure-4', 'lwe-kex-figure-5']
    """
    groups: dict[str, list[Item]] = {}
    for item in _items():
        words = item.name.split("-")
        for end in range(1, len(words) + 1):
            groups.setdefault("-".join(words[:end]), []).append(item)
    chosen = [_choice(name, groups) for name in ([names] if isinstance(names, str) else names)]
    return list(dict.fromkeys(item for name in chosen for item in groups[name])) or _items()


def _choice(name: str, known: Iterable[str]) -> str:
    return as_choice(name, "table", known, "the names in `python -m pqlattice.tables --list`")


def table(name: str) -> Comparison:
    """Recompute or measure one table, and compare it with the paper's."""
    name = _choice(name, _TABLES)
    return compare(name, _TABLES[name]())


def plot(name: str) -> "Figure":
    """Draw one figure."""
    return _PLOTS[as_choice(name, "plot", _PLOTS)][1]()
