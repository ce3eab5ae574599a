"""A compiler for functions that are only ever linked into kernels.

numba optimises each function with all that it calls, and turns it into machine code. For formulas nested five
deep that is the same work five times over, and only the kernel's result is used.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _NeverRun:
    def set_env(self, name: str, environment: Any) -> None:
        """There is no machine code to tell of its Python environment."""


class _LinkOnlyLibrary(JITCodeLibrary):
    codegen = _NeverRun()

    def _optimize_final_module(self) -> None:
        """The kernel does it, once."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class LinkOnlyCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
