"""ascend-sim's stand-in for OpKit's decorators."""

from ascend_sim.dsl.cannbot.opkit import aclnn, compile_cache, export

__all__ = ["aclnn", "compile_cache", "export"]
