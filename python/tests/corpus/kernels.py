"""Element-wise work, reductions, matrix products, and attention in both directions."""

import triton
import triton.language as tl
from triton.language.extra import libdevice


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, i < n) + tl.load(y + i, i < n), i < n)


@triton.jit
def gelu(x, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    v = tl.load(x + i, i < n).to(tl.float32)
    inner = 0.7978845608 * (v + 0.044715 * v * v * v)
    tl.store(out + i, 0.5 * v * (1 + libdevice.tanh(inner)), i < n)


@triton.jit
def softmax(x, out, width, BLOCK: tl.constexpr):
    row, col = tl.program_id(0) * width, tl.arange(0, BLOCK)
    v = tl.load(x + row + col, col < width, -float("inf"))
    e = tl.exp(v - tl.max(v, 0))
    tl.store(out + row + col, e / tl.sum(e, 0), col < width)


@triton.jit
def layer_norm(x, gain, bias, out, width, eps, BLOCK: tl.constexpr):
    row = tl.program_id(0) * width
    sums, squares = tl.zeros([BLOCK], tl.float32), tl.zeros([BLOCK], tl.float32)
    for start in range(0, width, BLOCK):
        col = start + tl.arange(0, BLOCK)
        v = tl.load(x + row + col, col < width, 0.0).to(tl.float32)
        sums += v
        squares += v * v
    mean = tl.sum(sums, 0) / width
    scale = 1 / tl.sqrt(tl.sum(squares, 0) / width - mean * mean + eps)
    for start in range(0, width, BLOCK):
        col = start + tl.arange(0, BLOCK)
        inside = col < width
        v = (tl.load(x + row + col, inside).to(tl.float32) - mean) * scale
        tl.store(out + row + col, v * tl.load(gain + col, inside) + tl.load(bias + col, inside), inside)


@triton.jit
def rms_norm(x, gain, out, width, eps, BLOCK: tl.constexpr):
    row, col = tl.program_id(0) * width, tl.arange(0, BLOCK)
    v = tl.load(x + row + col, col < width, 0.0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(v * v, 0) / width + eps)
    tl.store(out + row + col, v * scale * tl.load(gain + col, col < width).to(tl.float32), col < width)


@triton.jit
def matmul(a, b, c, m, n, k, b_step_k, b_step_n, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr,
           SUM: tl.constexpr):
    across = tl.cdiv(n, BN)
    rows = tl.program_id(0) // across * BM + tl.arange(0, BM)
    cols = tl.program_id(0) % across * BN + tl.arange(0, BN)
    depth = tl.arange(0, BK)
    a_tile = a + (rows % m)[:, None] * k + depth[None, :]
    b_tile = b + depth[:, None] * b_step_k + (cols % n)[None, :] * b_step_n
    total = tl.zeros([BM, BN], SUM)
    for done in range(tl.cdiv(k, BK)):
        left = k - done * BK
        x, y = tl.load(a_tile, depth[None, :] < left, 0.0), tl.load(b_tile, depth[:, None] < left, 0.0)
        total = tl.dot(x, y, total, out_dtype=SUM)
        a_tile += BK
        b_tile += BK * b_step_k
    tl.store(c + rows[:, None] * n + cols[None, :], total, (rows[:, None] < m) & (cols[None, :] < n))


@triton.jit
def matmul_int4(a, packed, scales, c, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Eight weights of a column share a word, and BK of them share a scale."""
    rows, cols = tl.program_id(0) * BM + tl.arange(0, BM), tl.program_id(1) * BN + tl.arange(0, BN)
    total = tl.zeros([BM, BN], tl.float32)
    for group in range(k // BK):
        depth = group * BK + tl.arange(0, BK)
        words = tl.load(packed + (depth // 8)[:, None] * n + cols[None, :])
        weights = (((words >> (depth % 8 * 4)[:, None]) & 15) - 8).to(tl.float16)
        weights *= tl.load(scales + group * n + cols)[None, :]
        total = tl.dot(tl.load(a + rows[:, None] * k + depth[None, :]), weights, total)
    tl.store(c + rows[:, None] * n + cols[None, :], total)


@triton.jit
def attention(q, k, v, out, length, scale, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    """Causal, with a running maximum and sum instead of the whole matrix of scores."""
    head, dim = tl.program_id(1) * length * D, tl.arange(0, D)
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    queries = tl.load(q + head + rows[:, None] * D + dim[None, :])
    peak, mass = tl.full([BM], -float("inf"), tl.float32), tl.zeros([BM], tl.float32)
    total = tl.zeros([BM, D], tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * BM, BN):
        cols = start + tl.arange(0, BN)
        scores = tl.dot(queries, tl.load(k + head + cols[None, :] * D + dim[:, None])) * (scale * 1.44269504)
        scores = tl.where(rows[:, None] >= cols[None, :], scores, -1.0e6)
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights, fade = tl.exp2(scores - new_peak[:, None]), tl.exp2(peak - new_peak)
        values = tl.load(v + head + cols[:, None] * D + dim[None, :])
        total = tl.dot(weights.to(values.dtype), values, total * fade[:, None])
        peak, mass = new_peak, mass * fade + tl.sum(weights, 1)
    tl.store(out + head + rows[:, None] * D + dim[None, :], total / mass[:, None])


@triton.jit
def argmax(x, peaks, places, width, BLOCK: tl.constexpr):
    row, col = tl.program_id(0), tl.arange(0, BLOCK)
    peak, place = tl.max(tl.load(x + row * width + col, col < width, -float("inf")), 0, return_indices=True)
    tl.store(peaks + row, peak)
    tl.store(places + row, place)


@triton.jit
def cumsum(x, out, width, BLOCK: tl.constexpr):
    row, col = tl.program_id(0) * width, tl.arange(0, BLOCK)
    tl.store(out + row + col, tl.cumsum(tl.load(x + row + col, col < width, 0.0), 0), col < width)


@triton.jit
def histogram(x, counts, n, BLOCK: tl.constexpr, BINS: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(counts + tl.arange(0, BINS), tl.histogram(tl.load(x + i, i < n), BINS, i < n))


@triton.jit
def scatter_add(x, places, out, WIDTH: tl.constexpr):
    """The gradient of an embedding."""
    row, col = tl.program_id(0), tl.arange(0, WIDTH)
    tl.atomic_add(out + tl.load(places + row) * WIDTH + col, tl.load(x + row * WIDTH + col), sem="relaxed")


@triton.jit
def dropout(x, out, n, p, seed, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.where(tl.rand(seed, i) > p, tl.load(x + i, i < n) / (1 - p), 0.0), i < n)


@triton.jit
def transpose(x, out, m, n, BLOCK: tl.constexpr):
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    cols = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    inside = (rows[:, None] < m) & (cols[None, :] < n)
    tile = tl.load(x + rows[:, None] * n + cols[None, :], inside)
    tl.store(out + cols[:, None] * m + rows[None, :], tl.trans(tile), tl.trans(inside))


@triton.jit
def rotary(x, out, HEADS: tl.constexpr, HALF: tl.constexpr):
    token, pair = tl.program_id(0), tl.arange(0, HALF)
    angle = token * tl.exp(pair * (-9.210340372 / HALF))
    cos, sin = tl.cos(angle)[None, :], tl.sin(angle)[None, :]
    i = (token * HEADS + tl.arange(0, HEADS))[:, None] * 2 * HALF + pair[None, :]
    low, high = tl.load(x + i).to(tl.float32), tl.load(x + i + HALF).to(tl.float32)
    tl.store(out + i, low * cos - high * sin)
    tl.store(out + i + HALF, high * cos + low * sin)


@triton.jit
def cross_entropy(logits, labels, losses, width, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    logits += row.to(tl.int64) * width
    peak, mass = -float("inf"), 0.0
    for start in range(0, width, BLOCK):
        col = start + tl.arange(0, BLOCK)
        v = tl.load(logits + col, col < width, -float("inf")).to(tl.float32)
        new_peak = tl.maximum(peak, tl.max(v, 0))
        peak, mass = new_peak, mass * tl.exp(peak - new_peak) + tl.sum(tl.exp(v - new_peak), 0)
    tl.store(losses + row, peak + tl.log(mass) - tl.load(logits + tl.load(labels + row)).to(tl.float32))


@triton.jit
def quantize_fp8(x, out, scales, WIDTH: tl.constexpr):
    row, col = tl.program_id(0), tl.arange(0, WIDTH)
    v = tl.load(x + row * WIDTH + col).to(tl.float32)
    scale = tl.max(tl.abs(v), 0) / 224
    tl.store(scales + row, scale)
    tl.store(out + row * WIDTH + col, tl.clamp(v / scale, -224, 224))


@triton.jit
def attention_backward_keys(q, k, v, d_out, log_mass, delta, d_k, d_v, length, scale,
                            D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    """The gradients of keys and values, for causal attention."""
    head, dim = tl.program_id(1) * length, tl.arange(0, D)
    cols = tl.program_id(0) * BN + tl.arange(0, BN)
    own = (head + cols)[:, None] * D + dim[None, :]
    keys, values = tl.load(k + own), tl.load(v + own)
    key_sums, value_sums = tl.zeros([BN, D], tl.float32), tl.zeros([BN, D], tl.float32)
    for start in range(tl.program_id(0) * BN, length, BM):
        rows = start + tl.arange(0, BM)
        queries = tl.load(q + (head + rows)[None, :] * D + dim[:, None])
        scores = tl.dot(keys, queries) * scale - tl.load(log_mass + head + rows)[None, :]
        weights = tl.where(rows[None, :] >= cols[:, None], tl.exp(scores), 0.0)
        slopes = tl.load(d_out + (head + rows)[:, None] * D + dim[None, :])
        value_sums = tl.dot(weights.to(slopes.dtype), slopes, value_sums)
        changes = weights * (tl.dot(values, tl.trans(slopes)) - tl.load(delta + head + rows)[None, :])
        key_sums = tl.dot(changes.to(queries.dtype), tl.trans(queries), key_sums)
    tl.store(d_k + own, key_sums * scale)
    tl.store(d_v + own, value_sums)


@triton.jit
def attention_backward_queries(q, k, v, d_out, log_mass, delta, d_q, length, scale,
                               D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    head, dim = tl.program_id(1) * length, tl.arange(0, D)
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    own = (head + rows)[:, None] * D + dim[None, :]
    queries, slopes = tl.load(q + own), tl.load(d_out + own)
    masses, deltas = tl.load(log_mass + head + rows)[:, None], tl.load(delta + head + rows)[:, None]
    sums = tl.zeros([BM, D], tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * BM, BN):
        cols = start + tl.arange(0, BN)
        other = (head + cols)[None, :] * D + dim[:, None]
        keys = tl.load(k + other)
        weights = tl.where(rows[:, None] >= cols[None, :], tl.exp(tl.dot(queries, keys) * scale - masses), 0.0)
        changes = weights * (tl.dot(slopes, tl.load(v + other)) - deltas)
        sums = tl.dot(changes.to(keys.dtype), tl.trans(keys), sums)
    tl.store(d_q + own, sums * scale)


@triton.jit
def linear_attention(q, k, v, decay, out, length, DK: tl.constexpr, DV: tl.constexpr, CHUNK: tl.constexpr):
    """Gated and causal. A state of DK by DV sums up the earlier chunks."""
    head, inner = tl.program_id(0) * length, tl.arange(0, CHUNK)
    key_dim, value_dim = tl.arange(0, DK), tl.arange(0, DV)
    state = tl.zeros([DK, DV], tl.float32)
    for start in range(0, length, CHUNK):
        rows = head + start + inner
        queries = tl.load(q + rows[:, None] * DK + key_dim[None, :])
        keys = tl.load(k + rows[None, :] * DK + key_dim[:, None])
        values = tl.load(v + rows[:, None] * DV + value_dim[None, :])
        gates, last = tl.load(decay + rows), tl.load(decay + head + start + CHUNK - 1)
        scores = tl.dot(queries, keys) * tl.exp(gates[:, None] - gates[None, :])
        scores = tl.where(inner[:, None] >= inner[None, :], scores, 0.0)
        total = tl.dot(queries, state.to(queries.dtype)) * tl.exp(gates)[:, None]
        tl.store(out + rows[:, None] * DV + value_dim[None, :], tl.dot(scores.to(values.dtype), values, total))
        state = tl.dot((keys * tl.exp(last - gates)[None, :]).to(keys.dtype), values, state * tl.exp(last))


@triton.jit
def gated_matmul(a, gate, up, c, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rows, cols = tl.program_id(0) * BM + tl.arange(0, BM), tl.program_id(1) * BN + tl.arange(0, BN)
    gates, ups = tl.zeros([BM, BN], tl.float32), tl.zeros([BM, BN], tl.float32)
    for start in range(0, k, BK):
        depth = start + tl.arange(0, BK)
        x, weights = tl.load(a + rows[:, None] * k + depth[None, :]), depth[:, None] * n + cols[None, :]
        gates, ups = tl.dot(x, tl.load(gate + weights), gates), tl.dot(x, tl.load(up + weights), ups)
    tl.store(c + rows[:, None] * n + cols[None, :], gates * tl.sigmoid(gates) * ups)


@triton.jit
def paged_attention(q, k, v, pages, out, length, scale, D: tl.constexpr, HEADS: tl.constexpr, PAGE: tl.constexpr):
    """One step of decoding, over a cache in pages."""
    heads, dim, slots = tl.arange(0, HEADS), tl.arange(0, D), tl.arange(0, PAGE)
    queries = tl.load(q + heads[:, None] * D + dim[None, :])
    peak, mass = tl.full([HEADS], -float("inf"), tl.float32), tl.zeros([HEADS], tl.float32)
    total = tl.zeros([HEADS, D], tl.float32)
    for page in range(tl.cdiv(length, PAGE)):
        rows, inside = tl.load(pages + page).to(tl.int64) * PAGE + slots, page * PAGE + slots < length
        keys = tl.load(k + rows[None, :] * D + dim[:, None], inside[None, :], 0.0)
        scores = tl.where(inside[None, :], tl.dot(queries, keys) * scale, -float("inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights, fade = tl.exp(scores - new_peak[:, None]), tl.exp(peak - new_peak)
        values = tl.load(v + rows[:, None] * D + dim[None, :], inside[:, None], 0.0)
        total = tl.dot(weights.to(values.dtype), values, total * fade[:, None])
        peak, mass = new_peak, mass * fade + tl.sum(weights, 1)
    tl.store(out + heads[:, None] * D + dim[None, :], total / mass[:, None])
