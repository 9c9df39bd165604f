"""Devices and contexts, and the start and end of a program."""

from ascend_sim.chips import Unit
from ascend_sim.device.acl.base import INVALID_DEVICE, INVALID_PARAMETER, NO_CONTEXT, AclError, Calls
from ascend_sim.findings import errors_in
from ascend_sim.isa import host
from ascend_sim.toolchain.images import Image


class DeviceCalls(Calls):
    def on_load(self, number: int) -> None:
        self.session.images[number] = Image.from_bytes(self.payload)

    def on_init(self) -> None:
        """There is nothing to set up."""

    def on_set_device(self, device: int) -> None:
        self._known_device(device)
        self.has_device = True

    def on_create_context(self, device: int) -> int:
        self.on_set_device(device)
        return next(self._handles)

    def on_get_device(self) -> int:
        if not self.has_device:
            raise AclError(NO_CONTEXT, "no device has been set", kind="")
        return 0

    def on_device_count(self) -> int:
        return 1

    def on_core_count(self, device: int, vector: int) -> int:
        self._known_device(device)
        return self.chip.cores[Unit.AIV if vector else Unit.AIC]

    def on_soc_name(self) -> None:
        self.text = self.chip.soc

    def on_query(self, name: str, fields: str, *numbers: int) -> None:
        try:
            self.text = host.answer(self.chip, name, fields, *numbers)
        except host.RefusedError as refusal:
            raise AclError(INVALID_PARAMETER, str(refusal), kind="bad-argument") from None

    def on_synchronize_device(self) -> None:
        self._wait()

    def on_reset_device(self, device: int) -> None:
        self._known_device(device)
        self.session.synchronize()

    def on_finalize(self) -> None:
        self.session.synchronize()

    def on_exit(self) -> bool:
        """Did anything go wrong?"""
        self.session.synchronize()
        return bool(errors_in(self.session.reporter.findings))

    def _known_device(self, device: int) -> None:
        if device != 0:
            raise AclError(INVALID_DEVICE, f"there is no device {device}: the simulated computer has device 0 only")
