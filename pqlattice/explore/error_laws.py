"""Each family's decoding error: measured from the traces that C leaves, and predicted.

It is the value whose law gives the failure probability. For NewHope that is the sum of the
differences at one key bit's coefficients, and otherwise it is how far a value that is about to be
rounded lies from where the sender meant it to be.
"""

import dataclasses
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..distributions import Distribution
from ..errors import ParameterError
from ..estimators.decoding_failure import log_unit_failure
from ..estimators.numerics import LN2
from ..estimators.reconciliation_failure import log_error_tail, tolerance
from ..estimators.tails import OutOfRangeError
from ..problems import DecodingFailure, ReconciliationFailure
from ..schemes import bcns
from ..schemes.base import Parameters
from ..schemes.fujisaki_okamoto import MESSAGE_SIZE
from ..schemes.lwe_kex import LWEKex, round_off
from ..schemes.ml_kem import MLKEM, decompress
from ..schemes.newhope import NewHope
from ..schemes.saber import Saber

Integers = NDArray[np.integer]


def _centred(differences: Integers, q: int) -> Integers:
    """From (-q, q) to [-q/2, q/2), in place."""
    step = differences.dtype.type(q)
    differences -= (differences >= (q + 1) // 2) * step
    differences += (differences < -(q // 2)) * step
    return differences


def _signed(words: Integers, bits: int) -> Integers:
    """The low bits of unsigned words, as signed numbers."""
    spare = 8 * words.itemsize - bits
    return (words << spare).view(f"i{words.itemsize}") >> spare


def measured(params: Parameters, sent: Integers, received: Integers) -> tuple[Integers, Integers]:
    """Each unit's error, and whether it was decoded wrongly. A row is one exchange's bytes."""
    if isinstance(params, NewHope):
        kind = np.int16 if params.q < 2**14 else np.int32  # four errors add up to 2q at most
        difference = np.subtract(received.view(np.uint16), sent.view(np.uint16), dtype=kind)
        blocks = _centred(difference, params.q).reshape(len(sent), -1, params.key_bits)
        return blocks[:, :-1].sum(axis=1, dtype=kind), blocks[:, -1] != 0
    if isinstance(params, Saber | MLKEM):
        message, decoded = (
            np.unpackbits(trace[:, :MESSAGE_SIZE], axis=1, bitorder="little").astype(np.uint16)
            for trace in (sent, received)
        )
        values = received.view(np.uint16)[:, MESSAGE_SIZE // 2 :]
        if isinstance(params, MLKEM):
            [one] = decompress([1], 1, params.q)
            errors = np.subtract(values, message * one, dtype=np.int32)
            return _centred(errors, params.q), message != decoded
        h1, half = 2 ** (params.log_q - params.log_p - 1), 2 ** (params.log_p - params.log_t - 1)
        shifted = values + h1 - half - (message << params.log_p - 1)
        return _signed(shifted, params.log_p), message != decoded
    v, w = sent.view(np.uint32), received.view(np.uint32)
    if isinstance(params, LWEKex):
        dropped = params.log_q - params.extracted_bits
        key, other = (round_off(x, dropped, params.log_q) for x in (v, w))
        return _signed(w - (key << dropped), params.log_q), key != other
    errors = _centred(np.subtract(w, v, dtype=np.int64), bcns.Q)
    return errors, np.abs(errors) > ErrorLaw.of(params).tolerated


def mean(law: Distribution) -> float:
    table = law.table()
    return float(np.average(table.values(), weights=table.probabilities))


def _mean_square(laws: tuple[Distribution, ...]) -> float:
    return sum(map(mean, laws)) ** 2 + float(sum(law.variance for law in laws))


class ErrorLaw(NamedTuple):
    """What the failure model predicts for one unit's error, before it wraps around q."""

    model: DecodingFailure | ReconciliationFailure

    @classmethod
    def of(cls, params: Parameters) -> "ErrorLaw":
        model = params.failure_model()
        if not isinstance(model, DecodingFailure | ReconciliationFailure):
            raise ParameterError(
                f"{type(params).__name__} has only a bound on its error, and cannot be simulated. "
                "Run it with pq.ake, or sweep it."
            )
        return cls(model)

    @property
    def units(self) -> int:
        m = self.model
        return m.units if isinstance(m, DecodingFailure) else m.n // m.dimension

    @property
    def tolerated(self) -> int:
        """An error up to this size always decodes. For NewHope that is so if all 2^r signed sums
        of a bit's coefficients are."""
        m = self.model
        if isinstance(m, DecodingFailure):
            return min(abs(end) for ends in m.accepted for end in ends)
        return tolerance(m)

    @property
    def fatal(self) -> int:
        """An error beyond this size fails. BCNS's model claims no such size, and never nears it."""
        m = self.model
        if isinstance(m, DecodingFailure):
            return max(abs(end) for ends in m.accepted for end in ends)
        return m.q * 5 * m.dimension // 16 + 1

    @property
    def deviation(self) -> float:
        m = self.model
        if isinstance(m, ReconciliationFailure):
            return math.sqrt(m.dimension * (m.n * m.k**2 + m.k) / 2)
        products = sum(p.copies * p.left.variance * _mean_square(p.right) for p in m.products)
        offset = max(4 * m.offset**2 - 1, 0) / 12
        return math.sqrt(products / m.divisor**2 + sum(a.variance for a in m.addends) + offset)

    def log2_tail(self, magnitude: int) -> float:
        """log2 P(|error| >= magnitude), or NaN past the limits of the exact computation."""
        m = self.model
        if magnitude < 1:
            return 0.0
        if isinstance(m, DecodingFailure):
            narrowed = dataclasses.replace(m, accepted=((1 - magnitude, magnitude - 1),))
            log_tail, exact = log_unit_failure(narrowed)
            return log_tail / LN2 if exact else math.nan
        try:
            return log_error_tail(m, magnitude) / LN2
        except OutOfRangeError:
            return math.nan
