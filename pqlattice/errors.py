"""The exceptions that pqlattice raises."""

from collections.abc import Iterable


class Error(Exception):
    """The base of every exception below."""


class ParameterError(Error, ValueError):
    """A name, number, distribution or option is invalid, or passes a stated limit."""


class FormatError(Error, ValueError):
    """A key, ciphertext, message or string of coins has the wrong type, length or contents."""


class BackendError(Error, ValueError):
    """The requested backend cannot run this parameter set on this machine."""


class FileError(Error, ValueError):
    """A file cannot be read or written, is not of the kind needed, or would be overwritten."""


class SecretReuseError(Error, ValueError):
    """A single-use secret was used again, copied or pickled."""


def shown(value: object) -> str:
    """A user's value as it fits in a message."""
    if isinstance(value, int) and value.bit_length() > 128:
        return f"a number of {value.bit_length()} bits"
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def unknown_name(
    what: str, given: object, known: Iterable[str], listed: str = ""
) -> ParameterError:
    """An error that suggests the nearest known name."""
    from difflib import get_close_matches

    known = list(known)
    nearest = get_close_matches(str(given)[:100].lower(), known, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = listed or ", ".join(known)
    return ParameterError(f"Unknown {what} {shown(given)}.{hint} Choose from: {listed}.")
