import kduel
import torch

norm = kduel.Workload("rms_norm", rows=[256, 16384])
norm.within(relative=1e-5)


@norm.inputs
def activations(rows: int) -> torch.Tensor:
    return torch.randn(rows, 4096, device="cuda")


@norm.variant
def eager(x: torch.Tensor) -> torch.Tensor:
    return x * torch.rsqrt(x.square().mean(dim=1, keepdim=True))


norm.variant(torch.compile(eager), name="compiled")
