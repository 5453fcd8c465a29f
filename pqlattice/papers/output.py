"""A directory of generated files, in which nothing else is overwritten."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from ..errors import FileError
from ..files import write_new

MANIFEST = ".pqlattice-tables.sha256"
"""The digests of what was written. A file that still has its digest is ours to replace."""


def _record(name: str, data: bytes) -> bytes:
    return f"{hashlib.sha256(data).hexdigest()}  {name}".encode()


class Directory:
    """It checks all the names at once, so that a refusal comes before any work."""

    def __init__(self, path: Path, names: Iterable[str], force: bool) -> None:
        self.path, self._force = path, force
        self._check(names)
        path.mkdir(parents=True, exist_ok=True)

    def _records(self) -> list[bytes]:
        manifest = self.path / MANIFEST
        return manifest.read_bytes().splitlines() if manifest.exists() else []

    def _check(self, names: Iterable[str]) -> None:
        records = self._records()
        foreign = [
            file.name
            for file in (self.path / name for name in names)
            if os.path.lexists(file)
            and not (file.is_file() and _record(file.name, file.read_bytes()) in records)
        ]
        if foreign and not self._force:
            more = f" and {len(foreign) - 3} more" * (len(foreign) > 3)
            raise FileError(
                f"{self.path} has {', '.join(foreign[:3])}{more}, edited or not written by this "
                "command. Choose another --out, or overwrite with --force."
            )

    def write(self, name: str, data: bytes) -> Path:
        self._check([name])  # again, since it may have been edited while we computed
        others = [line for line in self._records() if not line.endswith(f"  {name}".encode())]
        write_new(self.path / name, data, private=False, overwrite=True)
        manifest = b"\n".join([*others, _record(name, data), b""])
        write_new(self.path / MANIFEST, manifest, private=False, overwrite=True)
        return self.path / name
