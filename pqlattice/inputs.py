"""Numbers, names and bytes as people type or hold them."""

import ast
import math
import numbers
import operator
import re
from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import Any, TypeAlias

from .errors import FormatError, ParameterError, shown, unknown_name

BytesLike: TypeAlias = Any
"""bytes, bytearray, memoryview, a uint8 array, or any other buffer of single bytes."""

MAX_BITS = 8192
"""No number, or step towards one, may pass 2^MAX_BITS."""

_MAX_TEXT = 4000
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_TYPESET = str.maketrans(
    {"^": "**", "−": "-", "–": "-", "×": "*", "·": "*", "{": "(", "}": ")", "\xa0": " "}
)
_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}

_Number: TypeAlias = Fraction | float  # a float is inexact: it came from a root or from pi


def _power(base: _Number, exponent: _Number) -> _Number:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction) and exponent.denominator == 1:
        bits = max(abs(base.numerator), base.denominator).bit_length() - 1
        if bits * abs(exponent) > MAX_BITS:
            raise OverflowError
        return base**exponent.numerator
    return math.pow(base, exponent)


def _value_of(node: ast.expr, source: str) -> _Number:
    value: _Number
    match node:
        case ast.Constant(value=int(literal)) if not isinstance(literal, bool):
            value = Fraction(literal)
        case ast.Constant(value=float()):
            # Read the digits again, because 1e23 is not a double.
            digits, _, exponent = source[node.col_offset : node.end_col_offset].partition("e")
            value = Fraction(digits) * _power(Fraction(10), Fraction(exponent or 0))
        case ast.Name(id="pi"):
            value = math.pi
        case ast.Call(func=ast.Name(id="sqrt"), args=[argument], keywords=[]):
            value = math.sqrt(_value_of(argument, source))
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            value = _value_of(operand, source) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            value = _power(_value_of(left, source), _value_of(right, source))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            value = _ARITHMETIC[type(op)](_value_of(left, source), _value_of(right, source))
        case _:
            raise ValueError
    if max(map(abs, value.as_integer_ratio())) > 1 << MAX_BITS:
        raise OverflowError
    return value


def _read_number(text: str, name: str) -> _Number:
    """Walk the text's syntax tree. Nothing is executed."""
    source = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda m: f"^({m[0].translate(_SUPERSCRIPTS)})", text)
    source = " ".join(source.translate(_TYPESET).lower().split())
    try:
        if len(source) > _MAX_TEXT or not re.fullmatch(r"[0-9a-fiopqrstx_.+\-*/() ]+", source):
            raise ValueError
        return _value_of(ast.parse(source, mode="eval").body, source)
    except OverflowError:
        raise ParameterError(
            f"{name} is {shown(text)}, which passes the limit of 2^{MAX_BITS}."
        ) from None
    except (SyntaxError, ValueError, ZeroDivisionError, RecursionError, MemoryError):
        raise ParameterError(
            f"{name} is {shown(text)}, but must be a number, "
            "such as 12289, 12_289, 0x3001, 2^32-1, 1e6, 3.2 or sqrt(8)."
        ) from None


def _as_number(value: object, name: str) -> _Number:
    if isinstance(value, str):
        return _read_number(value, name)
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return Fraction(int(value))
    if isinstance(value, Fraction):
        return value
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    raise ParameterError(f"{name} is {shown(value)}, but must be a finite number.")


def _limit(bound: int) -> str:
    is_power = abs(bound) > 2**14 and abs(bound).bit_count() == 1
    return f"{'-' * (bound < 0)}2^{bound.bit_length() - 1}" if is_power else str(bound)


def as_integer(value: object, name: str, least: int, most: int) -> int:
    """An integer in [least, most], from an integer of any type, a whole float, or text.

    >>> [as_integer(x, "q", 2, 2**64) for x in ("2^32-1", "0x3001", "12_289", 1e6)]
    [4294967295, 12289, 12289, 1000000]
    """
    if type(value) is not int:
        number = _as_number(value, name)
        if number != int(number):
            raise ParameterError(f"{name} is {shown(value)}, but must be a whole number.")
        if isinstance(number, float) and abs(number) >= 2**53:
            raise ParameterError(
                f"{name} is {shown(value)}, a float too large to be exact. "
                "Give an integer, such as 2**64 - 59."
            )
        value = int(number)
    if not least <= value <= most:
        raise ParameterError(
            f"{name} is {shown(value)}, but must be from {_limit(least)} to {_limit(most)}."
        )
    return value


def as_real(value: object, name: str, least: float, most: float) -> float:
    """A float in [least, most], from a number or text.

    >>> round(as_real("8/sqrt(2*pi)", "sigma", 0, 10), 3)
    3.192
    """
    number = _as_number(value, name)
    if not least <= number <= most:
        raise ParameterError(f"{name} is {shown(value)}, but must be from {least:g} to {most:g}.")
    return float(number)


def _folded(name: str) -> str:
    return re.sub(r"[\s_\-‐-―−]", "", name).casefold()


def as_choice(value: object, what: str, choices: Iterable[str], listed: str = "") -> str:
    """The choice that value spells, ignoring case, spaces, hyphens and underscores.

    An error lists the choices, or says `listed` if they are too many.

    >>> as_choice("New_Hope", "parameter set", ["jarjar", "newhope"])
    'newhope'
    """
    spelled = _folded(str(value))
    for choice in choices:
        if _folded(choice) == spelled:
            return choice
    raise unknown_name(what, value, choices, listed)


def as_choices(values: object, what: str, choices: Collection[str]) -> list[str]:
    """Each choice once, from one name, from names between commas, or from a sequence of either.

    >>> as_choices(["B, a", "b"], "letter", ["a", "b"])
    ['b', 'a']
    """
    given = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    names = (name for value in given for name in str(value).split(",") if name.strip())
    return list(dict.fromkeys(as_choice(name, what, choices) for name in names))


def byte_view(value: BytesLike, what: str) -> memoryview:
    """A view of a buffer whose items are single bytes."""
    try:
        view = memoryview(value)
    except (TypeError, ValueError):
        hint = " For hexadecimal text, use bytes.fromhex." if isinstance(value, str) else ""
        raise FormatError(
            f"The {what} must be bytes or a uint8 array, not {type(value).__name__}.{hint}"
        ) from None
    if view.itemsize != 1 or view.format == "?":
        raise FormatError(
            f"The {what} must be bytes or a uint8 array, not an array of type {view.format!r}."
        )
    return view


def as_bytes(value: BytesLike, what: str, size: int) -> bytes:
    """Exactly size bytes, from any buffer of single bytes."""
    data = value if type(value) is bytes else byte_view(value, what).tobytes()
    if len(data) != size:
        raise FormatError(f"The {what} must be {size} bytes long, not {len(data)}.")
    return data
