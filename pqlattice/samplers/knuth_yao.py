"""Knuth and Yao's random walk, from "The complexity of nonuniform random number generation"."""

import itertools

from .base import SequentialMethod, Stream, signed
from .cumulative import TAIL_MASS, cumulative_table, greatest_magnitude

_LEVELS = 126  # with a sign bit in each, two words


class KnuthYao(SequentialMethod):
    """Level j of a binary tree has a leaf for each |x| whose probability has the bit 2^-(j+1)."""

    name = "knuth-yao"
    max_sigma = 1e4

    def __init__(self, sigma: float) -> None:
        sums = cumulative_table(sigma, greatest_magnitude(sigma) + 1, _LEVELS)
        self.leaves: list[list[int]] = [[] for _ in range(_LEVELS)]
        for x, (below, up_to) in enumerate(itertools.pairwise([0, *sums])):
            for level in itertools.compress(self.leaves, map(int, f"{up_to - below:0{_LEVELS}b}")):
                level.append(x)
        self.distance = 2 * TAIL_MASS + len(sums) * 2.0 ** (1 - _LEVELS)

    def words(self) -> list[int]:
        return [len(level) for level in self.leaves]

    def indices(self) -> list[int]:
        return list(itertools.chain(*self.leaves))

    def draw(self, stream: Stream) -> int:
        while True:  # the probabilities add up to slightly less than 1
            node = 0
            for depth, level in enumerate(self.leaves):
                if depth % 63 == 0:
                    word = stream.word()
                node = 2 * node + (word >> depth % 63 & 1)
                if node < len(level):
                    return signed(level[node], word >> 63)
                node -= len(level)
