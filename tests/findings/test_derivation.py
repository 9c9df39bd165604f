"""The lines that work out an address are found from the source's text."""

from ascend_sim.instructions import Origin, Site
from ascend_sim.instructions.derivation import derivation, loop_around

SOURCE = """__aicore__ GlobalTensor<float> MyShare(__gm__ float* array) {
    GlobalTensor<float> view;
    view.SetGlobalBuffer(array + GetBlockIdx() * 64);
    return view;
}
__aicore__ void store(GlobalTensor<float> to, int first) {
    DataCopy(to[first], tile, 8);
}
__global__ __vector__ void kernel(__gm__ float* z) {
    auto zGm = MyShare(z);
    int unrelated = 3;  // at = 0
    for (int at = 0; at < 64; at += 8) {
        store(zGm, at);
    }
}""".splitlines()
COPY = Site.at(Origin("kernel.asc", 7, "DataCopy", SOURCE, caller=Origin("kernel.asc", 13, "store", SOURCE)))


def test_an_address_is_followed_through_parameters_and_helpers():
    assert [place.line for place in derivation(COPY, "to[first]")] == [10, 12, 3]


def test_the_loop_may_be_the_caller_s():
    assert loop_around(COPY).line == 12
    assert loop_around(COPY.on_line(3, alone=True)) is None
