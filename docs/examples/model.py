"""Writes model.mlir: the StableHLO of an attention block, with locations."""

from pathlib import Path

import jax
import jax.numpy as jnp


def attend(x: jax.Array, wq: jax.Array, wk: jax.Array) -> jax.Array:
    scores = (x @ wq) @ (x @ wk).T
    gate = jnp.tanh(x @ wq)
    return gate * (jax.nn.softmax(scores) @ x)


x, w = jnp.ones((2048, 64)), jnp.ones((64, 64))
Path("model.mlir").write_text(jax.jit(attend).lower(x, w, w).as_text(debug_info=True))
