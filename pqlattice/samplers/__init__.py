"""Discrete Gaussian samplers. They use integers only, so that Python and C agree bit for bit."""

from .sampler import METHODS, GaussianSampler

__all__ = ["METHODS", "GaussianSampler"]
