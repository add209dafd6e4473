"""Training, the only part of the plug-in that needs PyTorch."""

from crosslex.errors import needs_extra

with needs_extra("train"):
    import torch  # noqa: F401
