"""One computed figure, and whether it agrees with a printed one."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from .errata import Erratum


@dataclass(frozen=True)
class Log2:
    """A probability by its logarithm, since it may be far below the least double."""

    log2: float


Number: TypeAlias = float | Log2
Rounding: TypeAlias = Callable[[float], float]


@dataclass(frozen=True)
class Ours:
    """A value under the paper's conventions, or None with the reason as its note.

    `rounding` takes it to the paper's last digit. Without one it must only stay below the paper's.
    A note on a value names a convention or mistake, and `corrected` is the value without it.
    """

    value: Number | None
    rounding: Rounding | None = round
    corrected: Number | None = None
    note: str = ""


Entry: TypeAlias = Number | Ours | None
"""None is a place that the table leaves empty."""


class Results(NamedTuple):
    rows: Mapping[str, Entry | Sequence[Entry]]
    remarks: Sequence[str] = ()


VERDICTS = {
    "agrees": "our value rounds to the printed one",
    "reproduced": "it does so under a convention or mistake that the note names",
    "erratum": "it differs, for the cause in the note",
    "DIFFERS": "it differs, and no cause is recorded",
    "not computed": "the note says why",
    "not printed": "there is nothing to compare it with",
    "measured": "a timing, which is never judged",
}


class Cell(NamedTuple):
    """A line of the comparison, as it is shown. The verdict is one of `VERDICTS`."""

    row: str
    column: str
    printed: str
    ours: str
    corrected: str
    verdict: str
    note: str


class _Notation(NamedTuple):
    """How a figure is written, such as 297, 2^-73.5, 1.84%, 8.7·10^2 or ≈1."""

    base: str
    digits: float
    decimals: int
    unit: str

    @classmethod
    def of(cls, text: str) -> "_Notation":
        match = re.fullmatch(r"≈?(2\^|10\^|)(-?\d+\.?(\d*))(%|·10\^\d+|)", text)
        assert match, text
        return cls(match[1], float(match[2]), len(match[3]), match[4])

    def convert(self, number: Number) -> float:
        if not isinstance(number, Log2):
            power = -2 if self.unit == "%" else int(self.unit.removeprefix("·10^") or 0)
            return number * 10.0**-power
        if self.base:
            return number.log2 * (math.log10(2) if self.base == "10^" else 1)
        return self.convert(2**number.log2)

    def matches(self, number: Number, rounding: Rounding | None) -> bool:
        value, scale = self.convert(number), 10**self.decimals
        if rounding is None:
            return value <= self.digits
        return math.isfinite(value) and rounding(value * scale) == round(self.digits * scale)

    def show(self, number: Number | None) -> str:
        """With two more digits than in print, so that the rounding can be seen."""
        if number is None:
            return ""
        if isinstance(number, int):
            return str(number)
        return f"{self.base}{self.convert(number):.{self.decimals + 2}f}{self.unit}"


def judged(row: str, column: str, printed: str, ours: Ours, erratum: Erratum | None) -> Cell:
    notation = _Notation.of(printed or ("2^0" if isinstance(ours.value, Log2) else "0"))
    note = ours.note
    if ours.value is None:
        verdict = "not computed"
    elif not printed:
        verdict = "not printed"
    elif erratum:
        notation = _Notation.of(erratum.found)
        if notation.matches(ours.value, ours.rounding):
            verdict, note = "erratum", erratum.cause
        else:
            verdict, note = "DIFFERS", f"The recorded erratum has {erratum.found}."
    elif notation.matches(ours.value, ours.rounding):
        verdict = "reproduced" if note else "agrees"
    else:
        verdict = "DIFFERS"
    shown = map(notation.show, (ours.value, ours.corrected))
    return Cell(row, column, printed, next(shown), next(shown), verdict, note)


def three_digits(x: float) -> str:
    return f"{x:.{max(0, 2 - math.floor(math.log10(x))) if x > 0 else 0}f}"


def timed(row: str, column: str, printed: str, ours: Ours, unit: str) -> Cell:
    if ours.value is None:
        return Cell(row, column, printed, "", "", "not computed", ours.note)
    assert not isinstance(ours.value, Log2)
    return Cell(row, column, printed, three_digits(ours.value) + unit, "", "measured", ours.note)
