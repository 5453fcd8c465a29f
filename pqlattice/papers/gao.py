"""The figures of "Fast discretized Gaussian sampling and post-quantum TLS ciphersuite", other
than timings."""

import math

from .. import estimators
from ..estimators.numerics import LN2
from ..samplers.ziggurat import LAYERS, layer_edges
from ..schemes.ake15 import SETS
from .cells import Entry, Log2, Ours, Results

CHOICES = {name: f"ake15-{i}" for i, name in enumerate(("I", "II", "III", "IV", "V", "VI"), 1)}
TLS_CHOICES = ("I", "III", "V", "VI")  # the paper names their levels, and their sizes tell which

_SAMPLES, _SIGMA, _TAIL_BITS, _TABLE_BITS = 1024, 869.632, 81, 128  # of section 3.2


def rounding_distance(sigma: float, samples: int) -> Log2:
    """The statistical distance of so many rounded normals from discrete Gaussians, for large σ.

    Rounding multiplies the variance by 1 + ε, with ε = 1/12σ². To first order in ε, that moves
    εn·f(n) of the mass of Σx²/σ² past its mean n, where f is the density of χ² with n degrees.
    """
    half = samples / 2
    log_mass = half * (math.log(half) - 1) - math.lgamma(half)
    return Log2(log_mass / LN2 - math.log2(12 * sigma**2))


def distance() -> Results:
    xs, ys = layer_edges(exponential_tail=True)
    c = 2.0
    for _ in range(200):  # to the fixed point of Lemma 1's inequality
        c = math.sqrt(1 + 2 * math.log(c) + 2 * _TAIL_BITS / _SAMPLES * LN2)
    cut = c * math.sqrt(_SAMPLES)
    theirs = 2.0**-_TAIL_BITS + 2 * _SAMPLES * round(cut) * _SIGMA * 2.0**-_TABLE_BITS
    note = (
        "The proof takes the tables' precision for the error of each probability. A rounded normal "
        "has 1/12 more variance than the discrete Gaussian, however precise the tables are."
    )
    rows: dict[str, Entry] = {
        "edge r of the base layer": float(xs[-2]),
        "share of points accepted": math.sqrt(math.pi / 2) / float(LAYERS * xs[-1] * ys[-2]),
        "c of Lemma 1": c,
        "tail cut t": cut,
        f"distance of {_SAMPLES} samples at σ = {_SIGMA}": Ours(
            Log2(math.log2(theirs)), math.ceil, rounding_distance(_SIGMA, _SAMPLES), note
        ),
        "distance of one sample": rounding_distance(_SIGMA, 1),
    }
    return Results(rows)


def table_3() -> Results:
    claim = Ours(None, note="The paper quotes these levels, without the method that gave them.")
    note = "The paper's β is a power of two times α rounded to three decimals."
    rows: dict[str, list[Entry]] = {}
    estimates = []
    for choice, name in CHOICES.items():
        p = SETS[name]
        beta = Ours(p.beta / p.alpha * round(p.alpha, 3), round, p.beta, note)
        rows[choice] = [claim, p.n, p.alpha, p.gamma, beta, p.q.bit_length()]
        estimates.append(f"{math.floor(estimators.core_svp(p.lwe()).primal.classical)}")
    remark = f"In core-SVP the static keys have {', '.join(estimates)} classical bits."
    return Results(rows, [remark])


def handshake_sizes() -> Results:
    note = (
        "The figure fits the hints and three polynomials in hexadecimal text, with a separator "
        "after each coefficient. The corrected figure is x, y and the hints, packed."
    )
    rows = {}
    for choice in TLS_CHOICES:
        p = SETS[CHOICES[choice]]
        text = 3 * p.n * (math.ceil(p.q.bit_length() / 4) + 1) + p.n // 8
        packed = p.sizes().first_message + p.sizes().ciphertext
        rows[choice] = Ours(text / 1024, round, packed / 1024, note)
    return Results(rows)
