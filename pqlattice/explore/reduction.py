"""The primal attack, run for real with fpylll's BKZ on a small instance."""

import math
import time
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..distributions import Distribution, Sparse
from ..errors import ParameterError
from ..estimators import AttackCost, attack_cost
from ..estimators.attacks.cost_models import LEAST_BETA, LOG_DELTAS
from ..estimators.attacks.embedding import embeddings
from ..estimators.numerics import Reals
from ..inputs import as_integer
from ..problems import LWE
from ..registry import problem as problem_of
from .error_laws import mean
from .grids import Design
from .results import Tabular
from .simulation import Integers, as_seed
from .workers import progress_bar

MAX_DIMENSION = 200
MAX_BLOCK_SIZE = 80
MAX_MODULUS = 2**32

_SCALE = 16  # whole weights then balance the secret and the error to within 3%
_MACHINE_BITS = 32  # entries this short leave BKZ room in 64 bits
_PRUNED_FROM = 26
_SUCCESS = 0.5  # of one pruned enumeration


class Instance(NamedTuple):
    """b = a s + e modulo q, with one sample in each row."""

    a: Integers
    b: Integers
    secret: Integers
    error: Integers


def _sample(law: Distribution, count: int, rng: np.random.Generator) -> Integers:
    if isinstance(law, Sparse):
        repeats = law.plus, law.minus, count - law.plus - law.minus
        return rng.permutation(np.repeat([1, -1, 0], repeats))
    table = law.table()
    return table.low + rng.choice(len(table.probabilities), count, p=table.probabilities)


def _instance(problem: LWE, m: int, rng: np.random.Generator) -> Instance:
    a, secret = (
        rng.integers(problem.q, size=(m, problem.n)),
        _sample(problem.secret, problem.n, rng),
    )
    error = _sample(problem.error, m, rng)
    b = (a.astype(object) @ secret.astype(object) + error) % problem.q
    return Instance(a, b.astype(np.int64), secret, error)


class _Embedding:
    """Kannan's, with each coordinate centred and weighted to the deviation `unit`.

    It holds the short vector (e, -s, 1), and sees only a and b.
    """

    def __init__(self, problem: LWE, a: Integers, b: Integers) -> None:
        laws = problem.error, problem.secret.coordinate(problem.n)
        self.unit = round(_SCALE * max(1, *(law.stddev for law in laws)))
        e, s = (round(self.unit / law.stddev) for law in laws)
        e_mean, s_mean = (
            round(weight * mean(law)) for weight, law in zip((e, s), laws, strict=True)
        )
        (m, n), self._weight, self._mean = a.shape, s, s_mean
        self._secret = slice(m, m + n)
        self.rows = np.zeros((m + n + 1, m + n + 1), object)
        self.rows[:m, :m] = np.eye(m, dtype=object) * (e * problem.q)
        self.rows[m:-1, :-1] = np.hstack([a.T.astype(object) * e, np.eye(n, dtype=object) * s])
        self.rows[-1] = [*(b.astype(object) * e - e_mean), *[s_mean] * n, self.unit]

    def secret_in(self, row: list[int]) -> list[int] | None:
        """The secret that a lattice vector stands for, if it uses the target once."""
        if abs(row[-1]) != self.unit:
            return None
        sign = row[-1] // self.unit
        return [(self._mean - sign * x) // self._weight for x in row[self._secret]]


@cache
def _strategy(block_size: int) -> Any:
    """fpylll's wheels come without their strategies, so its pruner makes them here."""
    from fpylll import Pruning
    from fpylll.fplll.bkz_param import Strategy
    from fpylll.util import gaussian_heuristic

    if block_size < _PRUNED_FROM:
        return Strategy(block_size)
    squares = np.exp(-4 * LOG_DELTAS[LEAST_BETA] * np.arange(block_size)).tolist()
    radius = 1.1 * gaussian_heuristic(squares)
    pruning = Pruning.run(radius, 2.0**20, [squares], _SUCCESS, flags=Pruning.GRADIENT)
    return Strategy(block_size, [], [pruning])


@dataclass(frozen=True, repr=False, eq=False)
class AttackRun(Tabular):
    """`block_size` is the one at which the secret came out, or None if it never did.

    `profiles` has log2 of the Gram-Schmidt norms, in deviations of the error, after each block
    size that did not find it.
    """

    problem: LWE
    seed: int
    instance: Instance
    predicted: AttackCost
    block_size: int | None
    recovered: Integers | None
    profiles: dict[int, Reals]
    seconds: float
    interrupted: bool

    def _display(self) -> tuple[str, list[str], list[list[str]], list[str]]:
        (m, n), beta = self.instance.a.shape, self.predicted.beta
        needed = self.block_size or f"> {max(self.profiles, default=0)}"
        rows = [["block size", f"{'≤ ' * self.predicted.broken}{beta}", str(needed)]]
        outcome = "was recovered" if self.block_size else "was not recovered"
        notes = [
            f"The secret {outcome} in {self.seconds:.1f} s, from {m} samples, in dimension "
            f"{m + n + 1}.{' Interrupted.' * self.interrupted} Seed: {self.seed}.",
            "The prediction is that of usvp under GSA, which goes no lower than "
            f"{LEAST_BETA}. Small instances often fall well before it. Block size 2 is LLL.",
        ]
        return f"The primal attack on {self.problem}", ["", "predicted", "measured"], rows, notes


def _samples(problem: LWE, predicted: AttackCost, max_block_size: int) -> int:
    """As many as give the attack its best chance at the predicted block size."""
    beta, n = predicted.beta, problem.n
    if beta is None or beta > max_block_size + 10 or problem.q > MAX_MODULUS:
        raise ParameterError(
            f"This needs block size {beta or 'beyond any'}, and a real attack stops at "
            f"max_block_size = {max_block_size} and at q = 2^32. Try n = 40, q = 97 and "
            "binomial:8."
        )
    lattices = embeddings(problem)[0]
    d = int(lattices.sensible_dimension(beta, 0, LOG_DELTAS[beta]))
    if predicted.broken:  # there is room to spare, and a smaller lattice is quicker
        d = min(d, max(2 * n + 10, predicted.d or 0))
    m = max(1, min(d if lattices.normal_form else d - n, problem.m or d))
    if m + n >= MAX_DIMENSION:
        raise ParameterError(
            f"The lattice would have dimension {m + n + 1}, and the limit is {MAX_DIMENSION}."
        )
    return m


def attack(
    subject: str | Design,
    *,
    seed: int | None = None,
    max_block_size: int = 60,
    tours: int = 2,
    progress: bool = True,
) -> AttackRun:
    """Make a random instance, and raise the block size by one until BKZ finds its secret.

    Each block size gets at most so many tours. A set stands for its plain LWE problem. This needs
    the extra `fpylll`.
    """
    problem, seed = problem_of(subject), as_seed(seed)
    most = as_integer(max_block_size, "max_block_size", 2, MAX_BLOCK_SIZE)
    tours = as_integer(tours, "tours", 1, 1000)
    predicted = attack_cost(problem, "usvp", cost_model="ADPS16")  # which wants the least block
    rng = np.random.default_rng(seed)
    instance = _instance(problem, _samples(problem, predicted, most), rng)
    embedding, start = _Embedding(problem, instance.a, instance.b), time.perf_counter()

    from fpylll import BKZ, FPLLL, GSO, LLL, IntegerMatrix

    def recovered() -> Integers | None:
        """The planted secret is only the judge here."""
        for row in basis:
            guess = embedding.secret_in(list(row)) if abs(row[d - 1]) == embedding.unit else None
            if guess and not ((np.array(guess, object) - instance.secret) % problem.q).any():
                low = problem.secret.support[0]
                return np.array([(x - low) % problem.q + low for x in guess])
        return None

    basis, d = IntegerMatrix.from_matrix(embedding.rows.tolist()), len(embedding.rows)
    profiles: dict[int, Reals] = {}
    secret, interrupted = None, False
    FPLLL.set_random_seed(int(rng.integers(2**31)))
    try:
        LLL.reduction(basis)
        if basis.get_max_exp() < _MACHINE_BITS:  # three times as fast
            basis = IntegerMatrix.from_matrix(basis, int_type="long")
        gso = GSO.Mat(basis, float_type="d" if d <= 150 else "ld", flags=GSO.ROW_EXPO)
        lll = LLL.Reduction(gso)
        with progress_bar(min(most, d) - 1, "block sizes", progress) as bar:
            for beta in range(2, min(most, d) + 1):
                strategies = [_strategy(size) for size in range(beta + 1)]
                flags = BKZ.MAX_LOOPS | BKZ.GH_BND
                BKZ.Reduction(gso, lll, BKZ.Param(beta, strategies, flags=flags, max_loops=tours))()
                if (secret := recovered()) is not None:
                    break
                gso.update_gso()
                profiles[beta] = np.log2(gso.r()) / 2 - math.log2(embedding.unit)
                bar.update()
    except KeyboardInterrupt:
        interrupted = True
    found, seconds = None if secret is None else beta, time.perf_counter() - start
    return AttackRun(
        problem, seed, instance, predicted, found, secret, profiles, seconds, interrupted
    )
