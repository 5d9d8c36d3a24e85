"""A package with one compiled operator."""

from pathlib import Path

import torch

torch.ops.load_library(str(next(Path(__file__).parent.glob("_native*.so"))))
non_negative = torch.ops.clamp.non_negative
