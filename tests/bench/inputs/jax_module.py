"""Prints how many milliseconds jaxlib takes to parse a module of 30,000 lines, then the module."""

import statistics
import time

import jax
import jax.numpy as jnp
from jax._src.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir


def layer(number):
    @jax.jit
    def apply(x, weights):
        x = (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True) + number)
        return x + jax.nn.softmax(jax.nn.gelu(x @ weights))

    return apply


@jax.jit
def edited(x):
    return jnp.tanh(x) * x


def model(weights, x):
    for number in range(1, 235):
        x = layer(number)(x, weights)
    return edited(x).sum()


matrix = jax.ShapeDtypeStruct((64, 64), jnp.float32)
text = jax.jit(jax.value_and_grad(model)).lower(matrix, matrix).as_text()

times = []
with make_ir_context():
    for _ in range(5):
        start = time.perf_counter()
        ir.Module.parse(text)
        times.append(time.perf_counter() - start)
print(statistics.median(times) * 1000)
print(text)
