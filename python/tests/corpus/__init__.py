"""Typical Triton kernels, each with a launch and its result by NumPy."""

from .launches import LAUNCHES

__all__ = ["LAUNCHES"]
