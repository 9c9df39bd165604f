"""Runs the learner's own function for copying a base block into L1, in the middle of a `Matmul` call."""

from contextlib import suppress

from ascend_sim.machine.calls import Call, Steps, declares
from ascend_sim.machine.core import Core

WANTED = -1  # The reply that makes the header call back.
_ARGUMENTS = "a Matmul callback's arguments"


class _Returned(Exception):
    pass


def call_back(core: Core, *arguments: int) -> None:
    core.scratch[_ARGUMENTS] = arguments
    core.reply(WANTED)
    with suppress(_Returned):
        core.resume()


@declares("matmul.callback_argument")
def argument(call: Call, number: int) -> Steps:
    return lambda core: core.reply(core.scratch[_ARGUMENTS][number])


@declares("matmul.callback_done")
def done(call: Call) -> Steps:
    def action(core: Core) -> None:
        raise _Returned

    return action
