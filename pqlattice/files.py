"""Reading and writing users' files without losing or exposing any."""

import os
import secrets
from pathlib import Path
from typing import TypeAlias

from .errors import FileError, shown

FilePath: TypeAlias = str | os.PathLike[str]


def _path(path: FilePath) -> Path:
    try:
        return Path(path).expanduser()
    except (TypeError, RuntimeError):
        raise FileError(f"{shown(path)} is not a file name.") from None


def _cause(error: OSError | ValueError) -> str:
    return getattr(error, "strerror", None) or str(error)


def write_new(path: FilePath, data: bytes, *, private: bool, overwrite: bool = False) -> None:
    """Create a file, for its owner alone if `private`. One that is replaced is replaced whole."""
    target = _path(path)
    made = target.parent / f".{secrets.token_hex(8)}.tmp" if overwrite else target
    try:
        descriptor = os.open(
            made, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666
        )
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            made.replace(target)
        except BaseException:
            made.unlink(missing_ok=True)
            raise
    except FileExistsError:
        raise FileError(
            f"{target} already exists. Choose another name, or ask to overwrite it."
        ) from None
    except (OSError, ValueError) as error:
        raise FileError(f"Cannot write {target}: {_cause(error)}.") from None


def read_small(path: FilePath, limit: int) -> bytes:
    """The contents of a file of at most `limit` bytes."""
    source = _path(path)
    try:
        with source.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise FileError(f"Cannot read {source}: {_cause(error)}.") from None
    if len(data) > limit:
        raise FileError(f"{source} is longer than the limit of {limit} bytes for such a file.")
    return data
