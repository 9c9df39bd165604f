"""ascend-sim's stand-in for CANNBotDSL. Its kernels are turned into Ascend C, and run on the simulated dav-3510."""

from ascend_sim.dsl.cannbot.package import install

install()
