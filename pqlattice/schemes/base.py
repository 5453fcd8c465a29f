"""What every family provides."""

import dataclasses
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from ..problems import LWE, Description, FailureModel, format_value

if TYPE_CHECKING:
    from .._native.engines import NativeEngine


@dataclass(frozen=True)
class Sizes:
    """Lengths in bytes."""

    public_key: int
    secret_key: int
    ciphertext: int
    key: int


def sixteen_bit_limit(q: int) -> str | None:
    return f"it needs q < 2^16, and q is {q}" if q >> 16 else None


class Scheme(ABC):
    """A key encapsulation as three functions of explicit coins. Lengths are already checked."""

    sizes: Sizes
    keygen_coins_size: int
    encaps_coins_size: int

    single_use: ClassVar[bool] = False
    """Whether the scheme is only passively secure, so that a secret key must not be used twice."""

    @abstractmethod
    def keygen(self, coins: bytes) -> tuple[bytes, bytes]:
        """The public key and the secret key."""

    @abstractmethod
    def encaps(self, public_key: bytes, coins: bytes) -> tuple[bytes, bytes]:
        """The shared key and the ciphertext."""

    @abstractmethod
    def decaps(self, secret_key: bytes, ciphertext: bytes) -> bytes:
        """The shared key."""

    @abstractmethod
    def check_secret_key(self, secret_key: bytes) -> None:
        """Raise FormatError unless keygen could have made this key."""

    @abstractmethod
    def native_limit(self) -> str | None:
        """Why C cannot run this set, or None if it can."""

    @abstractmethod
    def native(self, backend: str) -> "NativeEngine":
        """The same three functions in C."""


@dataclass(frozen=True)
class Parameters(Description, ABC):
    """A parameter set. Construction checks only that it makes mathematical sense."""

    @abstractmethod
    def sizes(self) -> Sizes: ...

    @abstractmethod
    def lwe(self) -> LWE:
        """The problem that an attacker has to solve."""

    @abstractmethod
    def failure_model(self) -> FailureModel: ...

    @abstractmethod
    def reference(self) -> Scheme:
        """The implementation in Python. Raises ParameterError if the set cannot run."""

    def remarks(self) -> list[str]:
        """What a reader of this set's report should know."""
        return []

    def static_key_figures(self) -> dict[str, float | str | None]:
        """For an exchange with static keys: the security claimed, and how well they are hidden."""
        return {}

    def fields(self) -> dict[str, object]:
        """What tells this set from others of its family, for display."""
        return dataclasses.asdict(self)

    def __str__(self) -> str:
        fields = ", ".join(f"{name}={format_value(value)}" for name, value in self.fields().items())
        return f"{type(self).__name__}({fields})"
