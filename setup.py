"""Builds the C extension. Everything else is in pyproject.toml."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cffi import FFI
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# At the top level, so that a checkout's pqlattice/ does not hide the installed extension.
MODULE = "_pqlattice_native"
CSRC = Path("csrc")

OPTIMISATION = os.environ.get("PQL_OPTIMISATION", "-O3")  # the constant-time checks try several
# A fused multiply-add would round differently from the Python reference.
FLAGS = [
    "-std=gnu11",
    OPTIMISATION,
    "-g0",
    "-fno-wrapv",
    "-fvisibility=hidden",
    "-ffp-contract=off",
]
AVX2_FLAGS = ["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt"]
AVX512_FLAGS = [*AVX2_FLAGS, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"]
# Each backend's own folder and flags. csrc/shared is compiled for all of them.
BACKENDS = {
    "portable": ("portable", []),
    "avx2": ("avx2", [*AVX2_FLAGS, "-DPQL_VECTOR_BITS=256"]),
    "avx512": ("avx2", [*AVX512_FLAGS, "-DPQL_VECTOR_BITS=512"]),
}


def sources(folder: Path) -> list[str]:
    return sorted(map(str, folder.glob("*.c")))


class BuildWithBackends(build_ext):
    def targets_x86_64(self) -> bool:
        """Ask the compiler, because it may be building for another machine."""
        command = [*self.compiler.compiler_so, "-E", "-P", "-x", "c", "-"]
        result = subprocess.run(command, input=b"__x86_64__", capture_output=True, check=False)
        return result.stdout.strip() == b"1"

    def compile_backend(self, backend: str) -> list[str]:
        folder, flags = BACKENDS[backend]
        return self.compiler.compile(
            sources(CSRC / folder) + sources(CSRC / "shared"),
            output_dir=str(Path(self.build_temp, backend)),
            macros=[("PQL_BACKEND", backend)],
            include_dirs=[str(CSRC), str(CSRC / folder)],
            extra_postargs=FLAGS + flags,
        )

    def write_bindings(self) -> str:
        path = Path(self.build_temp, f"{MODULE}.c")
        path.parent.mkdir(parents=True, exist_ok=True)
        ffi = FFI()
        ffi.cdef((CSRC / "api.h").read_text())
        ffi.set_source(MODULE, '#include "pqlattice.h"')
        ffi.emit_c_code(str(path))
        return str(path)

    def build_extension(self, ext: Extension) -> None:
        self.force = True  # setuptools does not notice a changed header
        vectors = self.targets_x86_64()
        with ThreadPoolExecutor() as pool:
            objects = pool.map(self.compile_backend, BACKENDS if vectors else ["portable"])
        ext.extra_objects = [path for paths in objects for path in paths]
        ext.define_macros = [("PQL_X86_64", "1")] if vectors else []
        ext.sources = [*ext.sources, self.write_bindings()]
        super().build_extension(ext)


setup(
    ext_modules=[
        Extension(
            MODULE,
            sources(CSRC) + sources(CSRC / "samplers"),
            include_dirs=[str(CSRC)],
            extra_compile_args=FLAGS,
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildWithBackends},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
