"""Four PyTorch functions, each against itself and against a copy with a little more to do."""

from collections.abc import Callable

import kduel
import torch
from torch import Tensor


def chain(x: Tensor, length: int = 20) -> Tensor:
    for _ in range(length):
        x = x + 1
    return x


def softmax(x: Tensor) -> Tensor:
    return torch.softmax(x, 1)


def square(x: Tensor) -> Tensor:
    return x @ x


# The function, the shape of its input, and the work that makes it about 5% slower.
WORK: dict[str, tuple[Callable[[Tensor], Tensor], tuple[int, int], Callable[[Tensor, int], object]]] = {
    "small_softmax": (softmax, (64, 4096), lambda _, cycles: wait_beside(cycles)),
    "large_softmax": (softmax, (16384, 4096), lambda x, rows: softmax(x[:rows])),
    "small_kernels": (chain, (64, 4096), lambda x, length: chain(x, length)),
    "product": (square, (8192, 8192), lambda x, rows: x[:rows] @ x),
}
streams: list[torch.cuda.Stream] = []


def wait_beside(cycles: int) -> None:
    """A second kernel in a row would add far more than 5% to so short a one."""
    streams[:] = streams or [torch.cuda.Stream()]
    with torch.cuda.stream(streams[0]):
        torch.cuda._sleep(cycles)


calibration = kduel.Workload("calibration", work=list(WORK), extra=[0], repeat=[0])


@calibration.inputs
def matrix(work: str) -> Tensor:
    return torch.randn(*WORK[work][1], device="cuda", dtype=torch.bfloat16)


@calibration.variant
def plain(x: Tensor, *, work: str) -> Tensor:
    return WORK[work][0](x)


@calibration.variant
def with_extra(x: Tensor, *, work: str, extra: int) -> Tensor:
    function, _, more = WORK[work]
    result = function(x)
    if extra:
        more(x, extra)
    return result
