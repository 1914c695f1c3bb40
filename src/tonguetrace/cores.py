"""How much of the machine to use."""

import os
from contextlib import AbstractContextManager


def usable_cores() -> int:
    """The cores that this process may use, or fewer if `OMP_NUM_THREADS` says so."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(asked)) if asked.isdigit() and int(asked) else cores


def one_blas_thread() -> AbstractContextManager:
    """For work that runs on other threads, whose cores BLAS's idle threads would spin on."""
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")
