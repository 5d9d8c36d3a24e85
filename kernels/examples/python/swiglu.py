"""SwiGLU in PyTorch and in Triton, on the two halves of one matrix, which are not contiguous."""

import kduel
import torch
import triton
import triton.language as tl

swiglu = kduel.Workload("swiglu", rows=[128, 8192], width=[4096], dtype=[torch.bfloat16, torch.float32])
swiglu.like_old_side()


@swiglu.inputs
def halves(rows: int, width: int, dtype: torch.dtype) -> tuple[torch.Tensor, ...]:
    return tuple(torch.randn(rows, 2 * width, device="cuda", dtype=dtype).chunk(2, dim=1))


@swiglu.reference
def in_doubles(gate: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
    return eager(gate.double(), up.double())


@swiglu.variant
def eager(gate: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.silu(gate) * up


@triton.jit  # type: ignore[untyped-decorator]
def gated(gate: tl.tensor, up: tl.tensor, out: tl.tensor, width: int, stride: int, block: tl.constexpr) -> None:
    row = tl.program_id(0).to(tl.int64)
    columns = tl.program_id(1) * block + tl.arange(0, block)
    inside = columns < width
    g = tl.load(gate + row * stride + columns, mask=inside).to(tl.float32)
    u = tl.load(up + row * stride + columns, mask=inside).to(tl.float32)
    tl.store(out + row * width + columns, g * tl.sigmoid(g) * u, mask=inside)


@swiglu.variant
def fused(gate: torch.Tensor, up: torch.Tensor, *, rows: int, width: int) -> torch.Tensor:
    out = gate.new_empty(rows, width)
    gated[rows, triton.cdiv(width, 1024)](gate, up, out, width, gate.stride(0), block=1024)
    return out
