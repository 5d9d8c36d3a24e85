"""The k smallest of many numbers. It needs NumPy, and no GPU."""

import kduel
import numpy as np

workload = kduel.Workload("smallest", n=[100_000], k=[10])


@workload.inputs
def numbers(n: int) -> np.ndarray:
    return np.random.rand(n)


@workload.variant
def by_sorting(x: np.ndarray, *, k: int) -> np.ndarray:
    return np.sort(x)[:k]


@workload.variant
def by_partition(x: np.ndarray, *, k: int) -> np.ndarray:
    return np.sort(np.partition(x, k - 1)[:k])
