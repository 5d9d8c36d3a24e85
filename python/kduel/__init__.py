"""Declares workloads for the kduel program, which checks and times them."""

from kduel._workload import Workload, note, skip

__all__ = ["Workload", "note", "skip"]
