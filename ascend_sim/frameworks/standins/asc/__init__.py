"""ascend-sim's stand-in for pyasc. Its kernels are turned into Ascend C, and run on the simulated dav-2201."""

from ascend_sim.dsl.pyasc import install

install()
