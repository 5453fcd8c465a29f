"""Time AKE15 beside the same steps on python-flint's polynomials, in turns.

Both sides use the same hashes and the same samplers in C, and must give the same bytes. To favour
the peer, it does not test that H1's output is invertible.
"""

import argparse
from collections.abc import Sequence
from typing import Any

import flint
from tabulate import tabulate

import pqlattice as pq
from pqlattice.encoding import pack, unpack
from pqlattice.samplers.sampler import native_sampler
from pqlattice.schemes.ake15 import SETS, Element, Steps, cha, mod2
from pqlattice.timing import ake_trial, interleaved, processor


class FlintSteps(Steps):
    """An element is a polynomial and its samples."""

    def __init__(self, params: pq.AKE15, backend: str) -> None:
        super().__init__(params, "constant-time")
        self.samplers = {m: native_sampler(m, backend) for m in (self.alpha, self.beta, self.gamma)}
        self.n, self.q = params.n, params.q
        one_word = lambda f: flint.nmod_poly(f, self.q)  # noqa: E731
        self.polynomial = one_word if self.q < 2**64 else flint.fmpz_mod_poly_ctx(self.q)
        self.a = self.polynomial(self.a)

    def _sample(self, method: Any, seed: bytes, polynomials: int) -> list[int]:
        return self.samplers[method].sample(seed, 0, polynomials * self.n)[0].tolist()

    def product(self, f: Any, g: Any) -> Any:
        h = f * g
        return h.truncate(self.n) - h.right_shift(self.n)

    def coefficients(self, f: Any) -> list[int]:
        return [*map(int, f.coeffs()), *[0] * (self.n - len(f))]

    def _times(self, f: Any, g: Sequence[int]) -> list[int]:
        return self.coefficients(self.product(f, self.polynomial(g)))

    def commit(self, is_static: bool, seed: bytes) -> Any:
        samples = self._sample(self.alpha if is_static else self.beta, seed, 2)
        r, f = self.polynomial(samples[: self.n]), self.polynomial(samples[self.n :])
        x = self.product(self.a, r) + 2 * f
        return pack(self.coefficients(x), self.bits), Element(r, samples)

    def receive(self, message: bytes, what: str) -> Any:
        return Element(self.polynomial(unpack(message, self.bits)))

    def challenge(self, seed: bytes) -> Any:
        return Element(self.polynomial(self._sample(self.gamma, seed, 1)))

    def agree(self, own: Any, peer: Any, seed: bytes, hints: bytes | None) -> tuple[bytes, bytes]:
        (s, d, r), (p, c, x) = ([element.transform for element in side] for side in (own, peer))
        g = self.polynomial(self._sample(self.beta, seed, 1))
        noise = 2 * (self.product(c, g) if self.params.tau else g)
        k = self.coefficients(self.product(self.product(p, c) + x, self.product(s, d) + r) + noise)
        w = [cha(v, self.q) for v in k] if hints is None else unpack(hints, 1)
        return pack(w, 1), pack([mod2(v, h, self.q) for v, h in zip(k, w, strict=True)], 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--seconds", type=float, default=2)
    arguments = parser.parse_args()
    rows = []
    for name, params in SETS.items():
        ours, peer = pq.ake(name, arguments.backend), pq.ake(name, arguments.backend)
        peer._owner, peer._steps = (params, "flint"), FlintSteps(params, ours.backend)
        key, coins = ours.keygen("both"), bytes(32)
        message = ours.initiate(key, key.public, coins)[0]
        replies = {ake.respond(key, key.public, message, coins) for ake in (ours, peer)}
        assert len(replies) == 1
        timings = interleaved({"peer": ake_trial(peer), "ours": ake_trial(ours)}, arguments.seconds)
        theirs, own = (timing.exchange for timing in timings.values())
        rows.append([name, theirs, own, theirs / own])
    print(tabulate(rows, ["µs", "python-flint", ours.backend, "speed-up"], floatfmt=".1f"))
    print(f"python-flint {flint.__version__}, {processor()}")


if __name__ == "__main__":
    main()
