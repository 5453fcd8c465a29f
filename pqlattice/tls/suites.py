"""The ciphersuites, and the rules for choosing among them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from ..errors import ParameterError, shown
from ..inputs import as_choices

AKE15_SETS = (*(f"ake15-{i}" for i in range(1, 7)), *(f"ake15-rs-{i}" for i in range(1, 5)))
SIGNATURES = ("ecdsa", "rsa")
TLS13_CODE = 0x1301
"""TLS_AES_128_GCM_SHA256. TLS 1.3 negotiates the group and the signature apart from it."""


@dataclass(frozen=True)
class Suite:
    """A key exchange and its authentication. All suites use AES-128-GCM and SHA-256."""

    name: str
    code: int
    lattice: str | None
    """The name of the lattice parameter set."""
    classical: str | None
    """The classical exchange: "ecdhe" on P-256, "dhe" on ffdhe3072, or "x25519"."""
    key_kind: str
    """The server's key: "ecdsa", "rsa", or the name of an AKE15 set."""

    @property
    def post_quantum(self) -> bool:
        return self.lattice is not None

    @property
    def mutual(self) -> bool:
        """Whether the client is authenticated too."""
        return self.key_kind not in SIGNATURES

    @property
    def version(self) -> str:
        return "1.3" if self.classical == "x25519" else "1.2"

    def __str__(self) -> str:
        return self.name


SUITES: Mapping[str, Suite] = MappingProxyType(
    {
        suite.name: suite
        for suite in (
            Suite("x25519mlkem768-ecdsa", TLS13_CODE, "ml-kem-768", "x25519", "ecdsa"),
            Suite("x25519mlkem768-rsa", TLS13_CODE, "ml-kem-768", "x25519", "rsa"),
            Suite("lwe-ecdhe-ecdsa", 0xFF04, "lwe-kex", "ecdhe", "ecdsa"),
            Suite("lwe-ecdhe-rsa", 0xFF03, "lwe-kex", "ecdhe", "rsa"),
            Suite("lwe-ecdsa", 0xFF02, "lwe-kex", None, "ecdsa"),
            Suite("lwe-rsa", 0xFF01, "lwe-kex", None, "rsa"),
            Suite("rlwe-ecdhe-ecdsa", 0xD003, "bcns", "ecdhe", "ecdsa"),
            Suite("rlwe-ecdhe-rsa", 0xD002, "bcns", "ecdhe", "rsa"),
            Suite("rlwe-ecdsa", 0xD001, "bcns", None, "ecdsa"),
            Suite("rlwe-rsa", 0xD000, "bcns", None, "rsa"),
            *(Suite(name, 0xFF11 + i, name, None, name) for i, name in enumerate(AKE15_SETS)),
            Suite("ecdhe-ecdsa", 0xC02B, None, "ecdhe", "ecdsa"),
            Suite("ecdhe-rsa", 0xC02F, None, "ecdhe", "rsa"),
            Suite("dhe-rsa", 0x009E, None, "dhe", "rsa"),
        )
    }
)
"""Every suite by name, in the default order of preference."""

SuiteNames = str | Suite | Iterable[str | Suite] | None


def names_of(codes: Iterable[int]) -> str:
    """Code points as they fit in a message."""
    known = {suite.code: suite.name for suite in SUITES.values()} | {TLS13_CODE: "x25519mlkem768"}
    names = [known[code] for code in dict.fromkeys(codes) if code in known]
    return ", ".join(names) or "nothing that we know"


def named_suites(names: str | Suite | Iterable[str | Suite]) -> list[Suite]:
    """The suites in a list of names, or in one text with commas."""
    if not (chosen := as_choices(names, "suite", SUITES)):
        raise ParameterError("Name at least one suite.")
    return [SUITES[name] for name in chosen]


def usable_suites(names: SuiteNames, key_kinds: Iterable[str]) -> list[Suite]:
    """The named suites, or else the default ones, for a server with these kinds of key."""
    kinds = list(key_kinds)
    if names is None:
        # RFC 8442 has since given the RLWE code points to other suites.
        suites = [s for s in SUITES.values() if s.post_quantum and s.lattice != "bcns"]
        suites = [s for s in suites if s.key_kind in kinds]
        if len({suite.mutual for suite in suites}) > 1:
            raise ParameterError(
                "A certificate would let in clients that have no static key. "
                "Leave it out, or name the suites to allow that."
            )
        return suites
    suites = named_suites(names)
    for suite in suites:
        if suite.key_kind not in kinds:
            raise ParameterError(
                f"The suite {suite} needs the server to have an {suite.key_kind} key, "
                f"not {' or '.join(kinds)}."
            )
    classical = [suite.name for suite in suites if not suite.post_quantum]
    if 0 < len(classical) < len(suites):
        raise ParameterError(
            f"{shown(classical[0])} is classical, and a connection could silently fall back to it. "
            "Name only post-quantum suites, or only classical ones."
        )
    return suites
