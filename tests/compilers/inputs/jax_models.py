"""Writes the StableHLO of some JAX models into the current folder."""

import jax
import jax.numpy as jnp


def array(*shape, dtype=jnp.float32):
    return jax.ShapeDtypeStruct(shape, dtype)


@jax.jit
def layer_norm(x, gain):
    mean = x.mean(-1, keepdims=True)
    variance = ((x - mean) ** 2).mean(-1, keepdims=True)
    return (x - mean) * jax.lax.rsqrt(variance + 1e-5) * gain


@jax.jit
def attention(x, wq, wk, wv, wo):
    batch, length, width = x.shape
    q, k, v = ((x @ w).reshape(batch, length, 4, width // 4) for w in (wq, wk, wv))
    scores = jnp.einsum("bshd,bthd->bhst", q, k) / jnp.sqrt(width // 4)
    scores = jnp.where(jnp.tril(jnp.ones((length, length), bool)), scores, -1e9)
    return jnp.einsum("bhst,bthd->bshd", jax.nn.softmax(scores, -1), v).reshape(x.shape) @ wo


def transformer(layers, x):
    def block(x, p):
        x = x + attention(layer_norm(x, p["g1"]), p["wq"], p["wk"], p["wv"], p["wo"])
        mlp = jax.checkpoint(lambda y: jax.nn.gelu(y @ p["w1"]) @ p["w2"])
        return x + mlp(layer_norm(x, p["g2"])), None

    return (jax.lax.scan(block, x, layers)[0] ** 2).mean()


def convolution(kernels, images):
    for kernel in kernels:
        images = jax.nn.relu(jax.lax.conv(images, kernel, (1, 1), "SAME"))
        images = jax.lax.reduce_window(
            images, -jnp.inf, jax.lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID"
        )
    return jax.nn.logsumexp(images)


def recurrent(weights, inputs):
    def step(state, x):
        gate, update = jnp.split(jnp.concatenate([state, x]) @ weights, 2)
        return jax.nn.sigmoid(gate) * state + jnp.tanh(update), state.sum()

    return jax.lax.scan(step, jnp.zeros(8), inputs)[1].sum()


def sampling(key, logits):
    first, second = jax.random.split(key)
    top, places = jax.lax.top_k(logits + jax.random.gumbel(first, logits.shape), 4)
    return places[jax.random.categorical(second, top)], jnp.argsort(logits)


def solver(matrix, vector):
    def step(state):
        x, count = state
        x = jax.lax.cond(count % 2 == 0, lambda: matrix @ x, lambda: matrix.T @ x)
        return x / jnp.linalg.norm(x), count + 1

    x, _ = jax.lax.while_loop(lambda state: state[1] < 10, step, (vector, 0))
    jax.debug.print("{}", x)
    return jnp.linalg.solve(matrix, x) + jnp.linalg.solve(matrix, vector)


def embedding(table, tokens):
    vectors = table[tokens].at[0].add(table[tokens[0]])
    return jnp.abs(jnp.fft.rfft(jnp.cumsum(vectors, 0))).sum()


LAYERS = {name: array(3, 256, 256) for name in ("wq", "wk", "wv", "wo", "w1", "w2")}
LAYERS |= {"g1": array(3, 256), "g2": array(3, 256)}
MODELS = [
    (jax.value_and_grad(transformer), LAYERS, array(4, 128, 256)),
    (jax.grad(convolution), [array(4, 4, 3, 3)] * 2, array(2, 4, 16, 16)),
    (jax.grad(recurrent), array(16, 16), array(5, 8)),
    (sampling, array(2, dtype=jnp.uint32), array(32)),
    (solver, array(8, 8), array(8)),
    (jax.grad(embedding), array(64, 8), array(6, dtype=jnp.int32)),
]

for model, *arguments in MODELS:
    with open(f"{model.__name__}.mlir", "w") as file:
        file.write(jax.jit(model).lower(*arguments).as_text(debug_info=True))
