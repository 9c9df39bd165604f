"""ascend-sim's stand-in for torch_npu. It gives torch an `npu` device that is simulated."""

import sys

from ascend_sim.frameworks.pytorch import npu, setup

setup.install()
sys.modules[f"{__name__}.npu"] = npu

__all__ = ["npu"]
