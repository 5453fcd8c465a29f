"""Post-quantum TLS ciphersuites behind a small socket-like interface. See docs/tls.md."""

import sys
import warnings

try:
    import cryptography  # noqa: F401

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        import tlslite  # type: ignore[import-untyped]  # noqa: F401  # it imports asyncore
except ModuleNotFoundError as missing:
    _advice = f'pqlattice.tls needs {missing.name}. In a clone, run: pip install ".[tls]"'
    # `python -m` imports this package before its __main__ can catch anything.
    if sys.argv[:1] == ["-m"] and __name__ in sys.orig_argv:
        print(f"error: {_advice}", file=sys.stderr)
        sys.exit(2)
    raise ModuleNotFoundError(_advice, name=missing.name) from None

from .benchmark import HandshakeCost, time_handshakes
from .client import connect
from .connection import Connection
from .credentials import Certificate, CertifiedKey, load_key, load_pin
from .errors import TLSError, TLSTimeoutError
from .server import Server
from .suites import SUITES, Suite

__all__ = [
    "SUITES",
    "Certificate",
    "CertifiedKey",
    "Connection",
    "HandshakeCost",
    "Server",
    "Suite",
    "TLSError",
    "TLSTimeoutError",
    "connect",
    "load_key",
    "load_pin",
    "time_handshakes",
]
