"""The problems with one secret law and one error law that an LWE problem can be turned into."""

import math
from typing import NamedTuple

from ...distributions import Distribution
from ...problems import LWE


class NormalForm(NamedTuple):
    n: int
    q: int
    secret: Distribution
    error: Distribution
    m: float


def normal_forms(problem: LWE) -> list[NormalForm]:
    """If the secret is the wider, n errors can take its place ("Fast cryptographic primitives and
    circular-secure encryption based on hard learning problems"). Its coordinates become errors."""
    n, q, error, m = problem.n, problem.q, problem.error, problem.m or math.inf
    secret = problem.secret.coordinate(n)
    forms = [NormalForm(n, q, secret, error, m)]
    if error.variance < secret.variance and m >= n:
        forms += [NormalForm(n, q, error, error, m - n), NormalForm(n, q, error, secret, m)]
    return [form for form in reversed(forms) if form.m]
