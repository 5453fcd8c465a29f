"""The layering of the package, and what each entry point imports."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"version", "errors", "inputs", "files", "distributions", "problems"},
    {"ring", "encoding", "symmetric", "reconciliation", "toom_cook", "nussbaumer"},
    {"_native"},
    {"estimators"},
    {"samplers", "schemes"},
    {
        "kem",
        "ake",
        "registry",
        "published_problems",
        "analysis",
        "rendering",
        "timing",
        "exporting",
    },
    {"commands", "explore", "papers", "tls"},
    {"estimate", "tables", "bench", "__init__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def modules():
    """Each source file's path below the package, and the modules that it imports."""
    paths = [p for p in (ROOT / "pqlattice").rglob("*.py") if p.parent.name != "estimators"]
    files = {p.relative_to(ROOT / "pqlattice"): p for p in paths}
    files |= {p.relative_to(ROOT): p for p in (ROOT / "estimators").rglob("*.py")}
    for relative, path in files.items():
        package, imported = ".".join(("pqlattice", *relative.parent.parts)), set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), package)
                imported |= {f"{base}.{alias.name}" for alias in node.names}
        yield relative, [name.split(".") for name in imported]


def test_each_layer_imports_only_from_those_before_it():
    for path, imported in modules():
        own = path.parts[0].removesuffix(".py")
        for top, *rest in imported:
            assert top != "pqlattice" or LEVEL[rest[0]] <= LEVEL[own], (path, rest)
            assert top not in ("cffi", "_pqlattice_native") or own == "_native", path


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("k = pq.kem('newhope'); k.encaps(k.keygen()[0])", "numpy scipy mpmath matplotlib Crypto"),
        (
            "str(pq.analyze('newhope')), pq.analyze('saber'), pq.analyze('ml-kem-768')",
            "scipy mpmath matplotlib",
        ),
    ],
)
def test_imports_are_lazy(code, absent):
    program = f"import sys, pqlattice as pq; {code}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert not set(absent.split()) & set(loaded.stdout.decode().split())


def test_the_reference_needs_no_compiled_code():
    program = (
        "import sys; sys.modules['_pqlattice_native'] = None; import pqlattice as pq\n"
        "k = pq.kem('jarjar'); k.encaps(k.keygen()[0]); pq.analyze('jarjar'); print(k.backend)"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert result.stdout.split() == [b"reference"]
