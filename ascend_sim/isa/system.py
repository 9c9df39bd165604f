"""A core's own settings."""

from dataclasses import replace

from ascend_sim.machine.calls import Call, Steps, declares


@declares("system.init")
def initialise(call: Call) -> Steps:
    """Put masks, atomic modes and the other registers back to their defaults."""
    call.state = replace(call.state, registers=frozenset())
    return None
