"""Static keys, and their files."""

import base64
import dataclasses
import json
import unicodedata
from dataclasses import InitVar, dataclass, field
from typing import Any, Self, TypeAlias

from .._native import backend_name
from ..errors import Error, FileError, ParameterError, shown
from ..files import FilePath, read_small, write_new
from ..inputs import as_bytes
from ..samplers.constant_time import ConstantTime
from ..schemes.ake15 import AKE15
from ..symmetric import SEED_SIZE, hash_fields
from .steps import choose_steps

FILE_VERSION = 1
MAX_IDENTITY_SIZE = 255
_MAX_FILE_SIZE = 2**21
_PUBLIC, _SECRET = "pqlattice AKE15 public key", "pqlattice AKE15 secret key"

_Transforms: TypeAlias = dict[tuple[AKE15, str], Any]
"""A key as C or the reference holds it, by set and backend."""


def as_identity(identity: object) -> str:
    """Text that looks the same is the same identity: it is put in Unicode's form NFC."""
    text = unicodedata.normalize("NFC", identity).strip() if isinstance(identity, str) else ""
    if not text or not text.isprintable() or len(text.encode()) > MAX_IDENTITY_SIZE:
        raise ParameterError(
            f"The identity is {shown(identity)}, but must be printable text of 1 to "
            f"{MAX_IDENTITY_SIZE} bytes in UTF-8."
        )
    return text


def as_ake15(params: object) -> AKE15:
    if not isinstance(params, AKE15):
        raise ParameterError(
            f"{shown(params)} is not an AKE15 set, such as 'ake15-5'. For a KEM, use pq.kem."
        )
    return params


@dataclass(frozen=True, repr=False)
class StaticPublicKey:
    """An identity and its polynomial p. The peer must get them from a source that it trusts."""

    params: AKE15
    identity: str
    data: bytes
    expanded: _Transforms = field(default_factory=dict, init=False, compare=False)

    def __post_init__(self) -> None:
        size = as_ake15(self.params).sizes().public_key
        object.__setattr__(self, "identity", as_identity(self.identity))
        object.__setattr__(self, "data", as_bytes(self.data, "public key", size))

    @property
    def fingerprint(self) -> str:
        """SHA-256 of the parameters, the identity and p, in hexadecimal."""
        params = json.dumps(dataclasses.astuple(self.params)).encode()
        return hash_fields(b"AKE15 fingerprint", params, self.identity.encode(), self.data).hex()

    def save(self, path: FilePath, overwrite: bool = False) -> None:
        write_new(path, _encode(_PUBLIC, self, self.data), private=False, overwrite=overwrite)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        return cls.from_json(read_small(path, _MAX_FILE_SIZE), path)

    @classmethod
    def from_json(cls, data: bytes, source: FilePath = "The text") -> Self:
        key: Self = _decode(data, source, _PUBLIC, cls)
        return key

    def __reduce__(self) -> tuple[Any, ...]:
        return StaticPublicKey, (self.params, self.identity, self.data)

    def __repr__(self) -> str:
        return f"<StaticPublicKey of {self.identity!r}, {self.fingerprint[:16]}>"


@dataclass(frozen=True, repr=False, eq=False)
class StaticKey:
    """A long-term secret, which is a 32-byte seed. `AKE.keygen` makes one."""

    params: AKE15
    identity: str
    seed: bytes
    backend: InitVar[str] = "auto"
    public: StaticPublicKey = field(init=False)
    expanded: _Transforms = field(default_factory=dict, init=False)

    def __post_init__(self, backend: str) -> None:
        seed = as_bytes(self.seed, "seed", SEED_SIZE)
        backend, steps, _ = choose_steps(
            as_ake15(self.params), backend_name(backend), ConstantTime.name
        )
        data, self.expanded[self.params, backend] = steps.commit(True, seed)
        public = StaticPublicKey(self.params, self.identity, data)
        self.__dict__.update(identity=public.identity, seed=seed, public=public)

    def save(self, path: FilePath, overwrite: bool = False) -> None:
        """Only its owner may read the file."""
        write_new(path, _encode(_SECRET, self.public, self.seed), private=True, overwrite=overwrite)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        return cls.from_json(read_small(path, _MAX_FILE_SIZE), path)

    @classmethod
    def from_json(cls, data: bytes, source: FilePath = "The text") -> Self:
        key: Self = _decode(data, source, _SECRET, cls)
        return key

    def __reduce__(self) -> tuple[Any, ...]:
        return StaticKey, (self.params, self.identity, self.seed)

    def __repr__(self) -> str:
        return f"<StaticKey of {self.identity!r}, {self.public.fingerprint[:16]}>"


def _encode(kind: str, public: StaticPublicKey, key: bytes) -> bytes:
    """q is text, because many readers of JSON would round it."""
    record = {
        "format": kind,
        "version": FILE_VERSION,
        "identity": public.identity,
        "parameters": dataclasses.asdict(public.params) | {"q": str(public.params.q)},
        "fingerprint": public.fingerprint,
        "key": base64.b64encode(key).decode(),
    }
    return json.dumps(record, indent=2).encode() + b"\n"


def _decode(
    data: bytes, path: FilePath, kind: str, make: type[StaticKey] | type[StaticPublicKey]
) -> Any:
    try:
        record = json.loads(data)
        found, version = record["format"], record["version"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise FileError(f"{path} is not a {kind}, or is cut short.") from None
    if found != kind:
        raise FileError(f"{path} holds {shown(found)}, but a {kind} is needed.")
    if version != FILE_VERSION:
        raise FileError(
            f"{path} has format version {shown(version)}, and this release reads {FILE_VERSION}. "
            "Upgrade pqlattice."
        )
    try:
        params = AKE15(**record["parameters"])
        key = make(params, record["identity"], base64.b64decode(record["key"]))
        fingerprint = record["fingerprint"]
    except Error as error:
        raise FileError(f"{path} is damaged. {error}") from None
    except (ValueError, KeyError, TypeError):
        raise FileError(f"{path} is damaged: a field is missing or unreadable.") from None
    if (key.public if isinstance(key, StaticKey) else key).fingerprint != fingerprint:
        raise FileError(f"{path} is damaged or was edited: it does not match its fingerprint.")
    return key
