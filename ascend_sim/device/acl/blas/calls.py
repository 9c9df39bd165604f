"""The library's functions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from ascend_sim.chips import chips_with
from ascend_sim.device import launches
from ascend_sim.device.acl.base import AclError, Calls
from ascend_sim.device.acl.blas import tiling
from ascend_sim.device.acl.blas.operands import Operands
from ascend_sim.device.acl.blas.rules import GEMM_EX, SGEMM_EX, WIDENING, Gemm, RefusedError, Status
from ascend_sim.device.session import CORE_FAULT, Session
from ascend_sim.device.streams import Stream
from ascend_sim.findings import Finding, Location
from ascend_sim.instructions import Site
from ascend_sim.machine import layout


class BlasCalls(Calls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._blas_streams: dict[int, int] = {}  # By handle.

    def on_blas_create(self, place: int, held: int) -> int:
        with self._refusals(["handle"]):
            if not place:
                raise RefusedError(Status.HANDLE_IS_NULLPTR, "handle", "it has nowhere to put the handle")
            if held:
                why = "the library takes any other value for a live handle, which it would leak"
                fix = "declare it as `aclblasHandle_t handle = nullptr;`"
                raise RefusedError(Status.INVALID_VALUE, "handle", "the handle is not null beforehand", fix, why)
        self._need_device()
        self._blas_streams[handle := next(self._handles)] = 0
        return handle

    def on_blas_destroy(self, handle: int) -> None:
        stream = self._stream_of(handle)
        del self._blas_streams[handle]
        self._wait(self._living(stream))

    def on_blas_set_stream(self, handle: int, stream: int) -> None:
        self._stream_of(handle)
        self._blas_streams[handle] = stream

    def on_blas_get_stream(self, handle: int, place: int) -> int:
        stream = self._stream_of(handle)
        with self._refusals(["handle", "stream"]):
            if not place:
                raise RefusedError(Status.INVALID_VALUE, "stream", "it has nowhere to put the stream")
        return stream

    def on_blas_set_workspace(self, handle: int, workspace: int, size: int) -> None:
        """It is only checked: our kernels need none."""
        self._stream_of(handle)
        with self._refusals(["handle", "workspace"]):
            if not workspace or not size:
                fix = "to go back to the library's own, call `aclblasSetStream`"
                raise RefusedError(Status.INVALID_VALUE, "workspace", "the workspace is null or empty", fix)

    def on_blas_gemm_ex(self, alpha: int, beta: int, *arguments: int) -> None:
        self._gemm(Gemm(dict(zip(GEMM_EX, arguments, strict=True)), alpha, beta))

    def on_blas_sgemm_ex(self, alpha: int, beta: int, *arguments: int) -> None:
        self._gemm(Gemm(dict(zip(SGEMM_EX, arguments, strict=True)), alpha, beta))

    def _gemm(self, gemm: Gemm) -> None:
        stream, parameters = self._stream_of(gemm.given["handle"]), list(gemm.given)
        if not self.chip.has(tiling.GENERATION):
            needed = chips_with(tiling.GENERATION)
            message = f"`{self.api}` needs {needed}, and this program is built for {self.chip.arch}"
            fix = "there, write a kernel with the high-level `Matmul`"
            raise AclError(Status.ARCH_MISMATCH, message, fix, "unsupported-on-arch")
        with self._refusals(parameters):
            if not gemm.has_work():
                return
            self._need_host_scalars(gemm)
            if not gemm.changes_c():
                return
        if gemm.types == WIDENING:
            message = f"`{self.api}` with halves in and floats out may return ACLBLAS_STATUS_NOT_SUPPORTED on a chip"
            why = "the vendor's example does this, but its table of types has A, B and C alike"
            self._report("bad-argument", message, "check the status, or give C the type of A and B", "warning", why=why)
        operands = Operands(gemm, self.memory, f"`{self.api}`", partial(_marks, self.site, parameters))
        if faults := operands.faults():
            for finding in faults:
                self.session.reporter.repeat(finding)
            self._submit(self._living(stream), self.api, lambda queue: queue.add(_fail))
        else:
            self._queue_kernel(operands, self._living(stream))

    def _queue_kernel(self, operands: Operands, stream: int) -> None:
        entry, blocks, arguments = tiling.plan(self.chip, operands.gemm, self.api)
        grid, site = launches.grid_of(entry, [(blocks, 1, 1)])[0], self.site

        def inspect(_: Stream) -> None:
            for finding in operands.unwritten():
                self.session.reporter.repeat(finding)

        def add_to(queue: Stream) -> None:
            queue.add(inspect)
            self.session.enqueue(queue, entry, grid, arguments, site)

        self._submit(stream, entry.name, add_to, *filter(None, operands.homes.values()))

    def _need_host_scalars(self, gemm: Gemm) -> None:
        for name in ("alpha", "beta"):
            if 0 <= gemm.given[name] - layout.BASE < layout.GM_END:
                message = f"`{self.api}` is given a device pointer for `{name}`, which the host reads"
                raise AclError(Status.INVALID_VALUE, message, "pass the address of a float on the host")

    def _stream_of(self, handle: int) -> int:
        with self._refusals(["handle"]):
            if not handle:
                raise RefusedError(Status.HANDLE_IS_NULLPTR, "handle", "the handle is null", "call `aclblasCreate`")
        if handle not in self._blas_streams:
            message = f"`{self.api}` is given a handle that `aclblasCreate` never made, or that has been destroyed"
            raise AclError(Status.NOT_INITIALIZED, message)
        return self._blas_streams[handle]

    def _living(self, stream: int) -> int:
        try:
            self._stream(stream)
        except AclError as error:
            fix = "destroy the handle before its stream"
            raise AclError(error.status, f"`{self.api}` needs its handle's stream, but {error}", fix) from None
        return stream

    @contextmanager
    def _refusals(self, parameters: Sequence[str]) -> Iterator[None]:
        """They are warnings: the library does nothing, and a program may well be ready for its status."""
        try:
            yield
        except RefusedError as refusal:
            message = f"`{self.api}` returns ACLBLAS_STATUS_{refusal.status.name} ({refusal.status}): {refusal}"
            on_chip = "the call does nothing, and only its status says so"
            marks = _marks(self.site, parameters, refusal.parameter, "")
            self.session.reporter.repeat(
                Finding("bad-argument", "warning", message, marks, refusal.why, on_chip, refusal.fix)
            )
            raise AclError(refusal.status, message, kind="") from None


def _marks(site: Site, parameters: Sequence[str], parameter: str, label: str) -> list[Location]:
    return [site.mark_argument(parameters.index(parameter), label)] if site.line else []


def _fail(stream: Stream) -> None:
    stream.error = CORE_FAULT
