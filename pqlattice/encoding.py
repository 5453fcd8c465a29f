"""Between bytes and lists of integers. Bit strings run from the low bit of the first byte."""

import operator
from collections.abc import Iterable, Sequence

from .errors import FormatError


def pack(values: Sequence[int], bits: int) -> bytes:
    """Write each value in `bits` bits, back to back, padding the last byte with zeros.

    >>> pack([1, 2, 3], bits=4).hex()
    '2103'
    """
    chunks, shifts = [], [i * bits for i in range(8)]
    for start in range(0, len(values), 8):  # eight values fill `bits` bytes
        number = sum(map(operator.lshift, values[start : start + 8], shifts))
        chunks.append(number.to_bytes(bits, "little"))
    return b"".join(chunks)[: packed_size(len(values), bits)]


def unpack(data: bytes, bits: int) -> list[int]:
    """Read as many whole values of `bits` bits as data holds.

    >>> unpack(bytes.fromhex("2103"), bits=4)
    [1, 2, 3, 0]
    """
    mask, shifts = (1 << bits) - 1, [i * bits for i in range(8)]
    numbers = (int.from_bytes(data[i : i + bits], "little") for i in range(0, len(data), bits))
    values = [number >> shift & mask for number in numbers for shift in shifts]
    return values[: 8 * len(data) // bits]


def pack_all(polynomials: Iterable[Sequence[int]], bits: int) -> bytes:
    return b"".join(pack(f, bits) for f in polynomials)


def unpack_all(data: bytes, bits: int, n: int) -> list[list[int]]:
    """Read polynomials of n coefficients each."""
    values = unpack(data, bits)
    return [values[start : start + n] for start in range(0, len(values), n)]


def packed_size(count: int, bits: int) -> int:
    return (count * bits + 7) // 8


def centred_binomial(stream: bytes, k: int) -> list[int]:
    """Turn each 2k bits into the ones in the first k minus the ones in the last k.

    >>> centred_binomial(bytes([0b1100_0011]), k=2)
    [2, -2]
    """
    ones = list(map(int.bit_count, unpack(stream, k)))
    return list(map(operator.sub, ones[::2], ones[1::2]))


def require_below(coefficients: Sequence[int], q: int, what: str) -> None:
    """Refuse a public message with a coefficient that is not reduced."""
    for position, coefficient in enumerate(coefficients):
        if coefficient >= q:
            raise FormatError(
                f"Coefficient {position} of the {what} is {coefficient}, but must be below "
                f"q = {q}. It is damaged, or was made for another parameter set."
            )
