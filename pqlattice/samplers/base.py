"""What every sampling method provides, and the random stream that it reads."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from ..symmetric import chacha20

SEGMENT_SIZE = 4096


class Stream:
    """Segment j is the first 4096 bytes of ChaCha20 with nonce j. A position counts bytes."""

    def __init__(self, key: bytes, position: int) -> None:
        self.key, self.position = key, position
        self._segment = b""

    def _read(self, size: int) -> int:
        number, offset = divmod(self.position, SEGMENT_SIZE)
        if not offset or not self._segment:
            self._segment = chacha20(self.key, number.to_bytes(8, "little"), SEGMENT_SIZE)
        self.position += size
        return int.from_bytes(self._segment[offset : offset + size], "little")

    def word(self) -> int:
        return self._read(8)

    def half_word(self) -> int:
        """A method reads only words or only half words, so none spans two segments."""
        return self._read(4)

    def words(self, count: int) -> int:
        """One number, from its low word up."""
        return sum(self.word() << 64 * i for i in range(count))

    def below(self, bound: int) -> int:
        """Uniform in [0, bound), by rejection."""
        mask = (1 << (bound - 1).bit_length()) - 1
        while (x := self.word() & mask) >= bound:
            pass
        return x


def limbs(numbers: Iterable[int], count: int) -> list[int]:
    """Each number as `count` words, low word first, as C reads its tables."""
    return [number >> 64 * i & (2**64 - 1) for number in numbers for i in range(count)]


class Method(ABC):
    """A sampler for one σ. Its tables are integers, which the reference and C share."""

    name: ClassVar[str]
    constant_time: ClassVar[bool] = False
    max_sigma: ClassVar[float] = 1e17

    distance: float
    """A bound on the statistical distance of one sample from the discrete Gaussian."""

    @abstractmethod
    def __init__(self, sigma: float) -> None: ...

    @abstractmethod
    def words(self) -> list[int]:
        """The tables, as the method's struct in C has them."""

    def indices(self) -> list[int]:
        """Further tables, of 32-bit values."""
        return []

    @abstractmethod
    def sample(self, key: bytes, position: int, count: int) -> tuple[list[int], int]:
        """The samples from this position of the key's stream, and the position after them."""


class SequentialMethod(Method):
    """A method whose samples each read as much of one stream as they need."""

    @abstractmethod
    def draw(self, stream: Stream) -> int: ...

    def sample(self, key: bytes, position: int, count: int) -> tuple[list[int], int]:
        stream = Stream(key, position)
        return [self.draw(stream) for _ in range(count)], stream.position


def signed(magnitude: int, bit: int) -> int:
    return -magnitude if bit & 1 else magnitude
