"""Copy this folder, commit it, change clamp.cu, and run: kduel gate sweep.json --old HEAD"""

import clamp
import kduel
import torch

workload = kduel.Workload("clamp", n=[1 << 24])
workload.reference(torch.relu)
workload.variant(clamp.non_negative, name="non_negative")


@workload.inputs
def numbers(n: int) -> torch.Tensor:
    return torch.randn(n, device="cuda")
