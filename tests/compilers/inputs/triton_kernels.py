"""Writes the IR of some Triton kernels, as the front end makes it, into the current folder."""

import triton
import triton.language as tl
from triton._C.libtriton import ir, passes
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend


@triton.jit
def online_softmax(s, m, total):
    m_new = tl.maximum(m, tl.max(s, 1))
    p = tl.exp(s - m_new[:, None])
    alpha = tl.exp(m - m_new)
    return p, m_new, total * alpha + tl.sum(p, 1), alpha


@triton.jit
def attention(Q, K, Bias, Out, n):
    rows = tl.program_id(0) * 64 + tl.arange(0, 64)
    depth = tl.arange(0, 64)
    q = tl.load(Q + rows[:, None] * 64 + depth[None, :])
    first_bias = tl.load(Bias + rows)
    m = tl.full([64], float("-inf"), tl.float32)
    total = tl.zeros([64], tl.float32)
    sums = tl.zeros([64, 64], tl.float32)
    for start in range(0, n, 64):
        k = tl.load(K + (start + tl.arange(0, 64))[None, :] * 64 + depth[:, None])
        p, m, total, alpha = online_softmax(tl.dot(q, k) + first_bias[:, None], m, total)
        sums = sums * alpha[:, None] + tl.dot(p, k)
    tl.store(Out + rows[:, None] * 64 + depth[None, :], sums / total[:, None])
    second_bias = tl.load(Bias + rows)
    tl.store(Bias + rows, second_bias + m)


@triton.jit
def softmax(X, Out, n):
    columns = tl.arange(0, 128)
    x = tl.load(X + tl.program_id(0) * n + columns, columns < n, float("-inf"))
    again = tl.load(X + tl.program_id(0) * n + columns, columns < n, float("-inf"))
    top = tl.exp(x - tl.max(again, 0))
    tl.store(Out + tl.program_id(0) * n + columns, top / tl.sum(top, 0), columns < n)


@triton.jit
def matmul(A, B, Out, n):
    a = tl.make_block_ptr(A, (n, n), (n, 1), (tl.program_id(0) * 32, 0), (32, 32), (1, 0))
    b = tl.make_block_ptr(B, (n, n), (n, 1), (0, tl.program_id(1) * 32), (32, 32), (1, 0))
    total = tl.zeros([32, 32], tl.float32)
    for _ in range(tl.cdiv(n, 32)):
        total += tl.dot(tl.load(a), tl.load(b))
        a, b = tl.advance(a, (0, 32)), tl.advance(b, (32, 0))
    tl.store(Out + tl.arange(0, 32)[:, None] * n + tl.arange(0, 32)[None, :], total)


@triton.jit(noinline=True)
def bump(Counter, amount):
    tl.atomic_add(Counter, amount)


@triton.jit
def counters(X, Lock, n):
    before = tl.load(X)
    bump(X + 1, before)
    bump(X + 2, tl.load(X))
    while tl.load(Lock, volatile=True) + tl.load(Lock, volatile=True) < n:
        tl.atomic_add(Lock, 1.0)
    tl.store(X, tl.atomic_max(Lock, before) + tl.atomic_max(Lock, before))


@triton.jit
def dropout(X, Out, n):
    places = tl.program_id(0) * 64 + tl.arange(0, 64)
    keep = tl.rand(n, places) > 0.5
    tl.store(Out + places, tl.where(keep, tl.load(X + places, places < n) * 2, 0.0), places < n)


@triton.jit
def clamp(x, limit):
    if limit < 0:
        return x
    return tl.minimum(x, limit.to(tl.float32))


@triton.jit
def scan(X, Out, n):
    places = tl.arange(0, 16)
    x = tl.load(X + places)
    if n > 4:
        tl.store(Out + places, tl.cumsum(clamp(x, n), 0))
    else:
        tl.store(Out + places, tl.cumsum(x, 0) + tl.load(X + places))
    tl.debug_barrier()
    tl.store(X + places, tl.load(X + places) + tl.argmax(x, 0))


TARGET = GPUTarget("cuda", 80, 32)
BACKEND = make_backend(TARGET)
OPTIONS = BACKEND.parse_options({})

for kernel in (attention, softmax, matmul, counters, dropout, scan):
    context = ir.context()
    ir.load_dialects(context)
    BACKEND.load_dialects(context)
    signature = {name: "i32" if name == "n" else "*fp32" for name in kernel.arg_names}
    module = ASTSource(kernel, signature).make_ir(
        TARGET,
        OPTIONS,
        BACKEND.get_codegen_implementation(OPTIONS),
        BACKEND.get_module_map(),
        context,
    )
    with open(f"{kernel.__name__}.ttir", "w") as file:
        file.write(module.str())
    if kernel is attention:
        manager = ir.pass_manager(context)
        passes.common.add_inliner(manager)
        passes.ttir.add_convert_to_ttgpuir(manager, "cuda:80", 4, 32, 1)
        passes.ttgpuir.add_accelerate_matmul(manager)
        manager.run(module, "layouts")
        with open("attention.ttgir", "w") as file:
            file.write(module.str())
