"""What is explored: a subject, whose fields take their values from a grid."""

import dataclasses
import inspect
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from ..distributions import Distribution, distribution
from ..errors import ParameterError, shown
from ..inputs import MAX_BITS, as_choice, as_integer, as_real
from ..problems import LWE
from ..registry import design_of
from ..schemes.base import Parameters

Design: TypeAlias = Parameters | LWE
Subject: TypeAlias = str | Design | Callable[..., Design]
"""A name, a set or a problem to change, or a family or any function that makes one."""

_RANGE = re.compile(r"(?P<prefix>.*:)?(?P<first>[^:]+?)\.\.(?P<last>[^:.][^:]*)(:(?P<step>.+))?")
_TEXT_FIELDS = ("label", "variant")
_ANY_INTEGER = -(2**MAX_BITS), 2**MAX_BITS


def _with_modulus(fields: dict[str, Any]) -> dict[str, Any]:
    """A problem may be given log_q in place of q."""
    if "log_q" in fields:
        fields["q"] = 2 ** as_integer(fields.pop("log_q"), "log_q", 1, MAX_BITS)
    return fields


@lru_cache(maxsize=1024)
def law_in(text: str) -> Distribution | str:
    """Reading a law takes as long as estimating core-SVP. Text that needs q, or is bad, stays."""
    with suppress(ParameterError):
        return distribution(text)
    return text


class Maker:
    """Makes the design at a point. It pickles, for workers."""

    def __init__(self, subject: Subject) -> None:
        self.base: dict[str, Any] = {}
        if callable(subject):
            self.function = subject
        else:
            design = design_of(subject)
            self.function = type(design)
            self.base = {f.name: getattr(design, f.name) for f in dataclasses.fields(design)}
            if isinstance(design, LWE) and design.secret == distribution("uniform", design.q):
                self.base["secret"] = "uniform"  # so that it follows q
        self._signature = dict(inspect.signature(self.function).parameters)
        self._adds_log_q = "q" in self._signature and "log_q" not in self._signature

    def field_names(self, given: Iterable[str]) -> list[str]:
        """As the subject spells them. A wrong or missing name is an error, not a row."""
        title = getattr(self.function, "__name__", "subject")
        known = [*self._signature, *["log_q"] * self._adds_log_q]
        if any(field.kind is field.VAR_KEYWORD for field in self._signature.values()):
            return list(given)
        names = [as_choice(name, f"{title} field", known) for name in given]
        covered = ["q" if name == "log_q" and self._adds_log_q else name for name in names]
        if repeated := [name for name in covered if covered.count(name) > 1]:
            raise ParameterError(f"{repeated[0]} is given twice.")
        required = (name for name, field in self._signature.items() if field.default is field.empty)
        if missing := [name for name in required if name not in (*covered, *self.base)]:
            raise ParameterError(f"{title} also needs {', '.join(missing)}.")
        return names

    def __call__(self, point: Mapping[str, Any]) -> Design:
        fields = {**self.base, **point}
        if self.function is LWE:
            fields |= {k: law_in(v) for k in ("secret", "error") if isinstance(v := fields[k], str)}
        return self.function(**(_with_modulus(fields) if self._adds_log_q else fields))


def too_large(size: str, limit: int) -> ParameterError:
    return ParameterError(
        f"The grid has {size} points, and the limit is {limit:,}. Use fewer values, or raise "
        "max_points."
    )


def _plain(value: Any) -> Any:
    """Numbers as Python's own, so that they sort, plot and export as numbers."""
    if isinstance(value, str):
        with suppress(ParameterError):
            return as_integer(value, "", *_ANY_INTEGER)
        with suppress(ParameterError):
            return as_real(value, "", -1e300, 1e300)
        return value.strip()
    return value.item() if hasattr(value, "item") else value


def _exact(text: str, name: str) -> Fraction:
    value = _plain(text)
    return Fraction(value if isinstance(value, int) else str(as_real(text, name, -1e300, 1e300)))


def _steps(match: re.Match[str], name: str, limit: int) -> Sequence[Any]:
    step_text = (match["step"] or "1").strip()
    first, last, step = (
        _exact(text, name) for text in (match["first"], match["last"], step_text.lstrip("*x×"))
    )
    multiplies = step_text[0] in "*x×"
    if last < first or step <= multiplies or (multiplies and first <= 0):
        raise ParameterError(f"{name} is {shown(match[0])}, but a range must rise to its end.")
    values: Iterable[Fraction]
    if multiplies:
        rising = (first * step**i for i in range(MAX_BITS + 2))
        values = list(itertools.takewhile(lambda x: x <= last, rising))
        if len(values) > MAX_BITS + 1:
            raise ParameterError(f"{name} is {shown(match[0])}, which has over {MAX_BITS} steps.")
    elif first.denominator == step.denominator == 1 and not match["prefix"]:
        return range(int(first), math.floor(last) + 1, int(step))
    elif (count := (last - first) // step + 1) > limit:
        raise too_large(f"at least {_count(count)}", limit)
    else:
        values = (first + i * step for i in range(count))
    numbers = [int(x) if x.denominator == 1 else float(x) for x in values]
    return [f"{match['prefix']}{x}" for x in numbers] if match["prefix"] else numbers


def _length(values: Sequence[Any]) -> int:
    """len() overflows on a long range."""
    if isinstance(values, range) and values:
        return (values[-1] - values.start) // values.step + 1
    return len(values)


def _count(size: int) -> str:
    return f"{size:,}" if size < 10**18 else f"about 2^{math.log2(size):.0f}"


def axis(name: str, given: Any, limit: int) -> Sequence[Any]:
    """The values of one field: one value, any iterable, or text with commas and ranges.

    >>> axis("n", "512..1024:256, 2^11", 99), axis("q", "2^10..2^12:*2", 99)
    ([512, 768, 1024, 2048], [1024, 2048, 4096])
    >>> axis("error", "gaussian:1..1.2:0.1", 99)
    ['gaussian:1', 'gaussian:1.1', 'gaussian:1.2']
    """
    if isinstance(given, str) and name != "label":
        if re.fullmatch(r"\s*\d{1,3}(,0\d\d)(,\d{3})*\s*", given):
            raise ParameterError(f"{name} is {shown(given)}, but commas separate values here.")
        texts = filter(None, map(str.strip, given.strip().strip("[]").split(",")))
        parts = [
            _steps(match, name, limit)
            if (match := _RANGE.fullmatch(text))
            else axis(name, [text], 1)
            for text in texts
        ]
        if len(parts) == 1:
            return parts[0]
        given = itertools.chain.from_iterable(parts)
    elif isinstance(given, str) or not isinstance(given, Iterable) or getattr(given, "ndim", 1) < 1:
        given = [given]
    if isinstance(given, range):
        values: Sequence[Any] = given
    else:
        values = list(itertools.islice(given, limit + 1))
        if len(values) > limit:
            raise too_large(f"at least {_count(max(limit + 1, _hint(given)))}", limit)
        values = values if name in _TEXT_FIELDS else list(map(_plain, values))
    if not values:
        raise ParameterError(f"{name} has no values.")
    return values


def _hint(values: Any) -> int:
    return len(values) if hasattr(values, "__len__") else 0


class Grid:
    """Every combination of the fields' values. The last field moves fastest."""

    def __init__(self, maker: Maker, fields: Mapping[str, Any], limit: int) -> None:
        names = maker.field_names(fields)
        self.axes = {
            name: axis(name, values, limit)
            for name, values in zip(names, fields.values(), strict=True)
        }
        self.size = math.prod(map(_length, self.axes.values()))
        self.require_within(limit)

    def require_within(self, limit: int) -> None:
        if self.size > limit:
            lengths = [_count(_length(v)) for v in self.axes.values() if _length(v) > 1]
            factors = f" ({' * '.join(lengths)})" * (len(lengths) > 1)
            raise too_large(_count(self.size) + factors, limit)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        combinations = itertools.product(*self.axes.values())
        return (dict(zip(self.axes, values, strict=True)) for values in combinations)


def cell(value: Any) -> Any:
    """A field's value for a table."""
    return str(value) if isinstance(value, Distribution | Fraction) else value
