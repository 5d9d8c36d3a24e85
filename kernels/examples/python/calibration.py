"""Four PyTorch functions, each with a copy that can be given more to do. scripts/calibrate-python runs it."""

import functools
from collections.abc import Callable

import kduel
import torch
from torch import Tensor


def chain(x: Tensor, more: int) -> Tensor:
    for _ in range(20):
        x = x + 1
    for _ in range(more):
        x = x + 0
    return x


def softmax(x: Tensor, more: int) -> Tensor:
    """The input has `more` rows than count."""
    return torch.softmax(x, 1)[:-more] if more else torch.softmax(x, 1)


def product(x: Tensor, more: int) -> Tensor:
    if more:
        torch.matmul(x[:more], x)
    return x @ x


WORK: dict[str, tuple[Callable[[Tensor, int], Tensor], tuple[int, int]]] = {
    "small_softmax": (softmax, (64, 4096)),
    "small_kernels": (chain, (64, 4096)),
    "large_softmax": (softmax, (16384, 4096)),
    "product": (product, (8192, 8192)),
}

calibration = kduel.Workload("calibration", work=list(WORK), more=[0], repeat=[0])


@calibration.inputs
def matrix(work: str) -> Tensor:
    return torch.randn(*WORK[work][1], device="cuda", dtype=torch.bfloat16)


@calibration.variant
def base(x: Tensor, *, work: str) -> Tensor:
    return WORK[work][0](x, 0)


def with_more_rows(x: Tensor, *, work: str, more: int) -> Tensor:
    return torch.cat([x, x.repeat(more // len(x) + 1, 1)[:more]]) if more and WORK[work][0] is softmax else x


@calibration.variant(setup=with_more_rows)
def changed(x: Tensor, *, work: str, more: int) -> Tensor:
    return WORK[work][0](x, more)


if __name__ == "__main__":
    import time

    from triton.testing import do_bench

    for name, (function, _) in WORK.items():
        call = functools.partial(function, matrix(name), 0)
        do_bench(call)
        for _pair in range(5):
            start = time.perf_counter()
            print(name, do_bench(call) / do_bench(call), time.perf_counter() - start)
