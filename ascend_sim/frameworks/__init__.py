"""PyTorch and graphs on the simulator. Importing this package does not import torch."""

from ascend_sim.frameworks.activity import Activity, record

__all__ = ["Activity", "record"]
