"""How a connection fails."""

from ..errors import Error
from .suites import Suite


class TLSError(Error, ConnectionError, ValueError):
    """A handshake or a connection failed.

    `alert` names the TLS alert that ended it, if one did, and `remote` says that the peer sent it.
    """

    def __init__(self, message: str, alert: str | None = None, remote: bool = False) -> None:
        super().__init__(message)
        self.alert, self.remote = alert, remote


class TLSTimeoutError(TLSError, TimeoutError):
    """The peer took too long."""


_MEANINGS = {
    "bad_certificate": "The server's certificate is not the pinned one.",
    "bad_record_mac": "A record did not decrypt, so something was altered on the way.",
    "close_notify": "The peer left during the handshake.",
    "decode_error": "A message was malformed or cut short.",
    "decrypt_error": "A signature or Finished was wrong, so something was altered on the way.",
    "handshake_failure": "The two sides have no suite in common for this kind of key.",
    "illegal_parameter": "A message held a value that is not allowed.",
    "protocol_version": "The two sides have no TLS version in common.",
    "unexpected_message": "A message came out of turn.",
    "unknown_psk_identity": "One side has no pinned key for the other's identity.",
}


def from_alert(alert: str, reason: str, remote: bool, negotiating: Suite | None) -> TLSError:
    """The error for an alert. A reason that is empty is inferred."""
    if alert == "bad_record_mac" and negotiating and negotiating.mutual:
        reason = "The keys differ: a static key is not the pinned one, or a message was altered."
    elif alert == "bad_record_mac" and negotiating and negotiating.lattice == "bcns":
        reason = "The keys differ: each side has its own polynomial a, or a message was altered."
    reason = reason or _MEANINGS.get(alert, "The connection failed.")
    return TLSError(f"{reason} ({'Received' if remote else 'Sent'} alert {alert}.)", alert, remote)
