"""Fingerprints of source code, so that an edit renews exactly the caches and results that it affects."""

import hashlib
import re
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^ *(?:from (sfm[\w.]*) import (\([^)]*\)|.*)|import (sfm[\w.]*))", re.MULTILINE)


def source_digest(*modules: str) -> str:
    """Hash of the named modules and of every sfm module that they import, directly or not."""
    reached: set[str] = set()
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module not in reached:
            reached.add(module)
            pending.extend(_imports(module))
    text = "".join(f"{module}\0{_source(module)}\0" for module in sorted(reached))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _path(module: str) -> Path:
    base = _ROOT.joinpath(*module.split("."))
    return base / "__init__.py" if base.is_dir() else base.with_suffix(".py")


@cache
def _source(module: str) -> str:
    return _path(module).read_text(encoding="utf-8")


@cache
def _imports(module: str) -> list[str]:
    candidates = []
    for package, names, plain in _IMPORT.findall(_source(module)):
        candidates += [plain] if plain else [package, *(f"{package}.{n}" for n in re.findall(r"\w+", names))]
    # Modules are lower case; without this a class could pass for one on a case-blind file system.
    return [name for name in candidates if name.islower() and _path(name).is_file()]
