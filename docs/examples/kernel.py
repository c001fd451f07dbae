"""Compiles a Triton kernel, with no GPU. Under MLIR_ENABLE_DUMP=1, that logs every pass."""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def double(out, src, n):
    at = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    tl.store(out + at, 2 * tl.load(src + at, mask=at < n), mask=at < n)


# A kernel from Triton's cache would run no passes.
triton.knobs.compilation.always_compile = True
source = ASTSource(double, {"out": "*fp32", "src": "*fp32", "n": "i32"})
triton.compile(source, target=GPUTarget("cuda", 80, 32))
