"""The ACL runtime, as a native host program sees it. `native/host/` forwards each call here."""

from typing import Any

from ascend_sim.device.acl.base import AT_ONCE, AclError
from ascend_sim.device.acl.binaries import BinaryCalls
from ascend_sim.device.acl.blas import BlasCalls
from ascend_sim.device.acl.devices import DeviceCalls
from ascend_sim.device.acl.graph_engine import GraphEngineCalls
from ascend_sim.device.acl.graphs import GraphCalls
from ascend_sim.device.acl.memory import MemoryCalls
from ascend_sim.device.acl.mishaps import Mishaps
from ascend_sim.device.lines import host_site
from ascend_sim.device.protocol import Message

API_NAMES = {
    "copy": "aclrtMemcpy", "fill": "aclrtMemset", "launch": "", "crash": "", "touch": "",
    "capture_begin": "aclmdlRICaptureBegin",
    "capture_end": "aclmdlRICaptureEnd", "execute_graph": "aclmdlRIExecuteAsync", "destroy_graph": "aclmdlRIDestroy",
    "describe_graph": "aclmdlRIDebugJsonPrint", "run_graph": "RunGraph", "continue_graph": "RunGraph",
}  # fmt: skip


class Acl(DeviceCalls, MemoryCalls, BinaryCalls, GraphCalls, GraphEngineCalls, BlasCalls, Mishaps):
    def answer(self, request: dict[str, Any], payload: bytes) -> Message:
        name, *arguments = request["acl"]
        api = API_NAMES.get(name, "aclrt" + name.title().replace("_", "")).replace("aclrtBlas", "aclblas")
        api += "Async" * (name in ("copy", "fill") and arguments[-1] != AT_ONCE)
        self.site, self.payload, self.text = host_site(request["stack"], api, self.session.sources), payload, ""
        self.api, status, value = api, 0, 0
        try:
            value = getattr(self, f"on_{name}")(*arguments) or 0
        except AclError as error:
            status, self.text = error.status, str(error)
            if error.kind:
                self._report(error.kind, str(error), error.fix)
        printed = bytes(self.session.output)
        self.session.output.clear()
        return Message(self.text.encode(errors="replace"), printed, status, value)
