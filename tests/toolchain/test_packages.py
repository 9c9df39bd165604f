"""Operator packages, as their users build, install and call them."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from ascend_sim.findings import CompileError
from ascend_sim.programs import Program
from ascend_sim.toolchain import home
from ascend_sim.toolchain.build import BuildOptions, Source
from ascend_sim.toolchain.packages.assembly import assemble, program_with
from ascend_sim.toolchain.packages.kernels import Kernel

PLAN = "struct Plan { int64_t n, first; float step; };\nstruct Other { float step; };\n"
CHOICES = """
#include "ascendc/host_api/tiling/template_argument.h"
ASCENDC_TPL_ARGS_DECL(Chosen,
    ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_INT32, ASCENDC_TPL_INPUT(0)),
    ASCENDC_TPL_UINT_DECL(N, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 1, 3, 500, 8),
    ASCENDC_TPL_BOOL_DECL(ODD, 0, 1),
);
ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_INT32),
        ASCENDC_TPL_UINT_SEL(N, ASCENDC_TPL_UI_RANGE, 1, 1, 3), ASCENDC_TPL_BOOL_SEL(ODD, 0, 1),
        ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY)),
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT), ASCENDC_TPL_UINT_SEL(N, ASCENDC_TPL_UI_LIST, 8),
        ASCENDC_TPL_BOOL_SEL(ODD, 0), ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIC_ONLY),
        ASCENDC_TPL_TILING_STRUCT_SEL(Other)),
);
"""
TENSOR = ".DataType({ge::DT_FLOAT, ge::DT_INT32}).Format({ge::FORMAT_ND, ge::FORMAT_ND})"
RAMP_HOST = f"""
#include "register/device_op_impl_registry.h"
{PLAN}
static ge::graphStatus Tiling(gert::TilingContext* context) {{
    int64_t n = context->GetInputTensor(0)->GetShapeSize();
    if (context->GetOutputShape(0)->GetOriginShape().GetShapeSize() != n) return ge::GRAPH_FAILED;
    const int64_t* first = context->GetInputTensor(1)->GetData<int64_t>();
    *context->GetTilingData<Plan>() = {{n, first ? *first : -1, *context->GetAttrs()->GetFloat(0)}};
    if (n != 5) context->SetSimdNumBlocks(1);
    context->SetTilingKey(n == 6 ? 7 : n == 1 ? 1 : 2);
    context->GetWorkspaceSizes(1)[0] = n == 3 ? 64 : 0;
    return ge::GRAPH_SUCCESS;
}}
DEVICE_IMPL_OP_OPTILING(Ramp).Tiling(Tiling);
struct Ramp : ops::OpDef {{
    explicit Ramp(const char* name) : OpDef(name) {{
        Input("x"){TENSOR};
        Input("first").DataType({{ge::DT_INT64, ge::DT_INT64}}).Format({{ge::FORMAT_ND, ge::FORMAT_ND}})
            .ValueDepend(ops::OPTIONAL, ops::DependScope::TILING);
        Output("y"){TENSOR};
        Attr("step_size").Float(1);
        SetInferShape([](auto* c) {{ return *c->GetOutputShape(0) = *c->GetInputShape(0), ge::GRAPH_SUCCESS; }});
        SetInferDataType([](auto* c) {{ return c->SetOutputDataType(0, c->GetInputDataType(0)); }});
        AICore().SetTiling(Tiling).AddConfig("ascend910b").AddConfig("ascend950");
    }}
}};
OP_ADD(Ramp);
"""
RAMP = f"""
#include "kernel_operator.h"
#define ALONE 1
{PLAN}
extern "C" __global__ __aicore__ void ramp(GM_ADDR x, GM_ADDR first, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {{
    REGISTER_TILING_DEFAULT(Plan);
    GET_TILING_DATA(plan, tiling);
    GET_TILING_DATA_MEMBER(Plan, step, step, tiling);
    if (TILING_KEY_IS(ALONE)) AscendC::printf("alone ");
    else if (TILING_KEY_IS(2)) AscendC::printf("%d %d ", int(plan.first), int(*(__gm__ int64_t*)first));
    for (int i = 0; i < plan.n; ++i) ((__gm__ DTYPE_Y*)y)[i] = ((__gm__ DTYPE_X*)x)[i] + plan.first + i * step;
}}
"""
CHOSEN_HOST = f"""
#include "register/op_def_registry.h"
#include "choices.h"
{PLAN}
static ge::graphStatus Tiling(gert::TilingContext* context) {{
    int64_t n = context->GetInputTensor(0)->GetShapeSize();
    if (n == 8) context->GetTilingData<Other>()->step = FROM_CMAKE;
    else *context->GetTilingData<Plan>() = {{n, 0, 4}};
    context->SetSimdNumBlocks(1);
    ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), n, n % 2);
    return ge::GRAPH_SUCCESS;
}}
struct Chosen : ops::OpDef {{
    explicit Chosen(const char* name) : OpDef(name) {{
        Input("x"){TENSOR};
        Output("x"){TENSOR};
        AICore().SetTiling(Tiling).AddConfig("ascend910b");
    }}
}};
OP_ADD(Chosen);
"""
CHOSEN = f"""
#include "kernel_operator.h"
#include "../include/choices.h"
{PLAN}
template <class T, int N, int ODD>
__global__ __aicore__ void chosen(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {{
    REGISTER_TILING_DEFAULT(Plan);
    GET_TILING_DATA(plan, tiling);
    int cube = 0;
    if ASCEND_IS_AIC {{ cube = 1; }}
    AscendC::printf("<%d %d %d> %d %d %d ", int(T(0.5) * 2), N, ODD, int(plan.step), cube, OPTION);
}}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(ops LANGUAGES CXX)
find_package(ASC REQUIRED)
set(ASCEND_COMPUTE_UNIT ascend310p ascend910b ascend950)
npu_op_package(mine TYPE ${FORM} CONFIG INSTALL_PATH ${CMAKE_BINARY_DIR}/${FORM})
npu_op_code_gen(SRC ramp_host.cpp chosen_host.cpp PACKAGE mine OUT_DIR ${ASCEND_AUTOGEN_PATH})
npu_op_library(tiling TILING ramp_host.cpp chosen_host.cpp)
target_include_directories(tiling PRIVATE include)
target_compile_definitions(tiling PRIVATE FROM_CMAKE=9)
npu_op_kernel_sources(kernels OP_TYPE ${NAMED} KERNEL_DIR more KERNEL_FILE chosen.cpp)
npu_op_kernel_sources(kernels KERNEL_DIR more)
npu_op_kernel_sources(kernels OP_TYPE Ramp COMPUTE_UNIT ascend950 KERNEL_FILE absent.cpp)
npu_op_kernel_options(kernels ALL OPTIONS -g -DOPTION=6)
npu_op_kernel_options(kernels Chosen OPTIONS --kernel-template-input="N=2,3,8;ODD=0,1")
npu_op_kernel_library(kernels SRC_BASE ${CMAKE_CURRENT_SOURCE_DIR} TILING_LIBRARY tiling)
npu_op_package_add(mine LIBRARY tiling kernels)
"""

PREPARE = "aclnnRampGetWorkspaceSize(tensor(x, 4), first, 2, tensor(y, 4), &size, &e)"
LAUNCH = "aclnnRamp(nullptr, 0, e, nullptr)"
SHOW = "show(y)"


def ramp(n, out=None):
    return f"aclnnRampGetWorkspaceSize(tensor(x, {n}), first, 2, tensor(y, {out or n}), &size, &e)"


def chosen(n, kind="ACL_FLOAT"):
    prepare = f"aclnnChosenGetWorkspaceSize(tensor(x, {n}, {kind}), &size, &e)"
    return f"({prepare} ?: aclnnChosen(nullptr, 0, e, nullptr) ?: aclrtSynchronizeDevice())"


WORKING = {  # With what each prints.
    f"{PREPARE}, {LAUNCH}, {SHOW}": "10 10 11 14 17 20",
    f"{ramp(1)}, {LAUNCH}, {SHOW}": "alone 11 0 0 0",
    "aclnnRampTensorGetWorkspaceSize(tensor(x, 4), tensor(ten, 1, ACL_INT64), 0, tensor(y, 4), &size, &e), "
    f"{LAUNCH}, {SHOW}": "-1 10 0 1 2 3",
    f"{PREPARE}, aclSetAclOpExecutorRepeatable(e), {LAUNCH}, aclSetInputTensorAddr(e, 0, tensor(y, 4), y), "
    f"aclSetOutputTensorAddr(e, 0, tensor(x, 4), x), {LAUNCH}, aclDestroyAclOpExecutor(e), show(x)": (
        "10 10 10 10 21 26 31 36"
    ),
    f"{chosen(2)}, {chosen(3, 'ACL_INT32')}, {chosen(8)}": "<1 2 0> 4 0 6 <0 3 1> 4 0 6 <1 8 0> 9 1 6",
}
REFUSED = {  # With the status, and words of the finding.
    PREPARE.replace("y, 4", "y, 4, ACL_INT32"): (161002, "`y` is DT_INT32[4], but its `DataType` lists allow only (DT"),
    ramp(4, out=2): (161002, "tiling function has failed, where `x` is DT_FLOAT[4], `first` is DT_INT64[1], `y` is"),
    ramp(5): (161002, "has set no number of blocks"),
    ramp(6): (161002, "tiling key 7, but for these types its kernel is built for 1, 2"),
    f"{ramp(3)}, {LAUNCH}": (161002, "needs a workspace of 64 bytes"),
    PREPARE.replace("first", "nullptr"): (161001, "`first` is null"),
    PREPARE.replace("x, 4", "x, 4, ACL_FLOAT, 2"): (161002, "`x` is not contiguous"),
    LAUNCH: (161001, "the executor is null"),
    f"{PREPARE}, {LAUNCH}, {LAUNCH}": (161002, "serves one call"),
    f"{PREPARE}, aclDestroyAclOpExecutor(e), {LAUNCH}": (161002, "has been destroyed"),
    f"{PREPARE}, aclnnChosen(nullptr, 0, e, nullptr)": (161002, "an executor of `Ramp`"),
    "aclDestroyAclOpExecutor(nullptr)": (561103, "the executor is null"),
    f"{PREPARE}, {LAUNCH}, aclDestroyAclOpExecutor(e)": (0, "never made repeatable"),
    chosen(8, "ACL_INT32"): (161002, "no `ASCENDC_TPL_ARGS_SEL` has T = 3, N = 8, ODD = 0"),
    chosen(1): (161002, "but for these types its kernel is built for"),  # The options have left it out.
}
HELPERS = """
#include <cstdio>
#include <cstdlib>
#include "acl/acl.h"
float *x, *y;
int64_t* ten;
template <class T> void fill(T*& gm, T (&&values)[8]) {
    aclrtMalloc((void**)&gm, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(gm, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
}
void start() { aclrtSetDevice(0), fill(x, {1.f, 2.f, 3.f, 4.f}), fill(y, {0.f}), fill(ten, {10L}); }
int show(float* gm) {
    float v[4];
    aclrtSynchronizeDevice();
    aclrtMemcpy(v, sizeof v, gm, sizeof v, ACL_MEMCPY_DEVICE_TO_HOST);
    return printf("%g %g %g %g", v[0], v[1], v[2], v[3]);
}
"""
CALLS = [*WORKING, *REFUSED]
CASES = "\n".join(f"if (chosen == {at}) status = ({call});" for at, call in enumerate(CALLS))
CALLER = f"""{HELPERS}
#include "aclnn_chosen.h"
#include "aclnn_ramp.h"
aclTensor* tensor(void* data, int64_t n, aclDataType type = ACL_FLOAT, int64_t stride = 1) {{
    return aclCreateTensor(&n, 1, type, &stride, 0, ACL_FORMAT_ND, &n, 1, data);
}}
int main(int, char** argv) {{
    start();
    int64_t value = 10;
    aclIntArray* first = aclCreateIntArray(&value, 1);
    uint64_t size;
    aclOpExecutor* e = nullptr;
    int chosen = atoi(argv[1]), status = 0;
    {CASES}
    if (chosen >= {len(WORKING)}) printf("status %d ", status);
}}
"""
BY_NAME = f"""{HELPERS}
#include "ge/ge_api.h"
#include "op_proto.h"
#include "ops_proto_legacy.h"
int as_node() {{
    float values[] = {{1, 2, 3, 4}};
    int64_t first = 20;
    ge::TensorDesc four(ge::Shape({{4}}), ge::FORMAT_ND, ge::DT_FLOAT);
    ge::TensorDesc one(ge::Shape({{1}}), ge::FORMAT_ND, ge::DT_INT64);
    auto a = ge::op::Data("a").set_attr_index(0), b = ge::op::Data("b").set_attr_index(1);
    a.update_output_desc_y(four), b.update_output_desc_y(one);
    ge::Graph graph("g");
    auto ramp = ge::op::Ramp("r").set_input_x(a).set_input_first(b);
    graph.SetInputs({{a, b}}).SetOutputs(std::vector<ge::Operator>{{ramp}});
    std::map<ge::AscendString, ge::AscendString> options;
    std::vector<ge::Tensor> inputs{{{{four, (uint8_t*)values, 16}}, {{one, (uint8_t*)&first, 8}}}}, outputs;
    ge::GEInitialize(options);
    ge::Session session(options);
    if (session.AddGraph(0, graph) || session.RunGraph(0, inputs, outputs)) return 1;
    return printf("%g", ((const float*)outputs[0].GetData())[3]), 0;
}}
int main(int count, char** argv) {{
    if (count == 1) return as_node();
    start();
    int64_t n = atoi(argv[2]), single = 1;
    aclTensorDesc* tensors[] = {{aclCreateTensorDesc(ACL_FLOAT, 1, &n, ACL_FORMAT_ND),
        aclCreateTensorDesc(ACL_INT64, 1, &single, ACL_FORMAT_ND),
        aclCreateTensorDesc(ACL_FLOAT, 1, &n, ACL_FORMAT_ND)}};
    aclDataBuffer* data[] = {{aclCreateDataBuffer(x, 32), aclCreateDataBuffer(ten, 8), aclCreateDataBuffer(y, 16)}};
    aclopAttr* attr = aclopCreateAttr();
    aclopSetAttrFloat(attr, "step_size", 0.1f);
    aclopSetModelDir(argv[3]);
    int status = aclopExecuteV2(argv[1], 2, tensors, data, 1, tensors + 2, data + 2, attr, nullptr);
    return status ? printf("status %d", status), 0 : !show(y);
}}
"""
MODEL = """
import torch, torch_npu, torchair
library = torch.library.Library("mine", "FRAGMENT")
library.define("ramp(Tensor x, Tensor first) -> Tensor")
library.impl("ramp", lambda x, first: torch.empty_like(x), "Meta")

@torchair.register_fx_node_ge_converter(torch.ops.mine.ramp.default)
def convert(x, first, meta_outputs=None):
    return torchair.ge.custom_op("Ramp", inputs={"x": x, "first": first}, outputs=["y"])

model = torch.compile(lambda x, first: torch.ops.mine.ramp(x, first), backend=torchair.get_npu_backend())
print(model(torch.arange(1.0, 5.0).npu(), torch.tensor([20]).npu()).tolist())
"""
STATIC_APP = """
cmake_minimum_required(VERSION 3.16)
project(app LANGUAGES CXX)
find_package(mine REQUIRED)
add_executable(app ../caller.cpp)
target_link_libraries(app PRIVATE nnopbase rt2_registry acl_rt mine::mine)
"""


def unlabelled(printed):
    return re.sub(r"\[AI. Block 0/1\] ", "", printed)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The package is installed in a toolkit's folder of our own, and two programs are built."""
    top = tmp_path_factory.mktemp("packages")
    files = {"CMakeLists.txt": PROJECT, "include/choices.h": CHOICES, "ramp_host.cpp": RAMP_HOST, "more/ramp.cpp": RAMP}
    files |= {"chosen_host.cpp": CHOSEN_HOST, "more/chosen.cpp": CHOSEN, "caller.cpp": CALLER, "by_name.cpp": BY_NAME}
    for name, text in (files | {"app/CMakeLists.txt": STATIC_APP}).items():
        (top / name).parent.mkdir(exist_ok=True)
        (top / name).write_text(text)
    variables = {"ASCEND_OPP_PATH": f"{top}/the opp", "ASCEND_CUSTOM_OPP_PATH": ""}

    def shell(script, fails=False):
        environment = os.environ | home.environment() | variables
        command = ["bash", "-ec", f"exec 2>&1; {script}"]
        done = subprocess.run(command, cwd=top, env=environment, stdout=subprocess.PIPE, text=True, check=False)
        assert bool(done.returncode) == fails, done.stdout
        return done.stdout

    def run(program, *words, **more):
        result = Program([f"{top}/{program}", *map(str, words)], "dav-3510", 60, environment=variables | more).run()
        return replace(result, output=unlabelled(result.output))

    said = shell("cmake -B build -DFORM=RUN -DNAMED=Chosen; make -C build binary package; build/RUN/custom_opp_*.run")
    shell("""mine=$ASCEND_OPP_PATH/vendors/mine
        g++ -g1 caller.cpp -o caller -I"$ASCEND_HOME_PATH/include" -I"$mine/op_api/include" -L"$mine/op_api/lib" \
            -Wl,-rpath,"$mine/op_api/lib" -lcust_opapi -lnnopbase
        g++ -g1 by_name.cpp -o by_name -I"$ASCEND_HOME_PATH/include" -I"$mine/op_proto/inc" -lacl_op_executor""")
    return SimpleNamespace(top=top, shell=shell, run=run, said=said, vendor=top / "the opp/vendors/mine")


def test_the_chip_is_the_newest_that_every_operator_has(site):
    assert "Built Chosen, Ramp for simulated dav-2201" in site.said
    assert site.said.endswith("SUCCESS\n")
    assert site.run("caller", 0).arch == "dav-2201"


def test_parameters_are_named_as_the_vendor_names_them(site):
    headers = "".join(path.read_text() for path in site.vendor.glob("op_api/include/*"))
    assert "(const aclTensor* x, const aclIntArray* first, double stepSize, const aclTensor* out, uint64_t*" in headers
    assert "aclnnChosenGetWorkspaceSize(aclTensor* xRef, uint64_t*" in headers


@pytest.mark.parametrize("call", WORKING, ids=range(len(WORKING)))
def test_calls_give_their_results(site, call):
    run = site.run("caller", CALLS.index(call))
    assert (run.output.strip(), run.findings) == (WORKING[call], [])


@pytest.mark.parametrize("call", REFUSED, ids=[words for _, words in REFUSED.values()])
def test_a_bad_call_names_its_cause_at_the_callers_line(site, call):
    run, (status, words) = site.run("caller", CALLS.index(call)), REFUSED[call]
    (finding,) = run.findings
    assert f"status {status} " in run.output
    assert words in finding.message
    assert finding.severity == ("error" if status else "warning")
    assert call in finding.locations[0].text


def test_a_program_for_another_chip_is_told_so(site):
    site.shell("""api=$ASCEND_OPP_PATH/vendors/mine/op_api
        bisheng --npu-arch=dav-3510 -x asc caller.cpp -I"$api/include" -c -o newer.o
        bisheng newer.o -L"$api/lib" -Wl,-rpath,"$api/lib" -lcust_opapi -o newer""")
    assert "built for Ascend910B1, but the program runs on Ascend950" in site.run("newer", 0).errors[0].message


def test_a_kernel_without_its_workspace_parameter_is_refused():
    kernel = Source("k.cpp", RAMP.replace("GM_ADDR workspace, ", ""))
    caller = Source("c.cpp", CALLER.replace(CASES, f"{PREPARE};").replace('#include "aclnn_chosen.h"', ""))
    program = program_with(Source("h.cpp", RAMP_HOST), kernel, caller, BuildOptions("dav-2201"))
    assert "must take 5 pointers" in Program([str(program), "0"], "dav-2201").run().errors[0].message


def test_ge_finds_an_installed_operator_and_names_a_missing_one(site):
    assert site.run("by_name").check().output == "20 20 27"
    assert "`Ramp`" in site.run("by_name", ASCEND_OPP_PATH="").errors[0].message


def test_torchair_finds_an_installed_operator_and_names_a_missing_one(site):
    (site.top / "model.py").write_text(MODEL)
    script = f"'{sys.executable}' model.py"
    assert unlabelled(site.shell(script)).strip() == "20 20 [21.0, 23.0, 25.0, 27.0]"
    assert "no operator of type `Ramp`" in site.shell(f"ASCEND_OPP_PATH= {script}", fails=True)


def test_an_installer_takes_a_path_and_can_be_undone(site):
    site.shell('build/RUN/custom_opp_*.run --install-path="$PWD/my place"')
    script = 'unset ASCEND_OPP_PATH; source "my place/vendors/mine/bin/set_env.bash"; ./by_name'
    assert unlabelled(site.shell(script)) == "20 20 27"
    site.shell('bash "my place/vendors/mine/scripts/uninstall.sh"')
    assert not list(site.top.glob("my place/vendors/*"))


def test_an_installer_keeps_what_is_not_its_own(site):
    said = site.shell(
        "mkdir -p real/vendors/mine; echo work > real/vendors/mine/file; build/RUN/*.run --install-path=$PWD/real", True
    )
    assert "ascend-sim did not install it" in said
    assert (site.top / "real/vendors/mine/file").read_text() == "work\n"
    config = site.vendor.with_name("config.ini")
    config.write_bytes(b"load_priority=theirs,mine,more\r\n")
    site.shell("build/RUN/*.run")
    assert config.read_bytes() == b"load_priority=mine,theirs,more\n"


def test_a_static_package_is_inside_the_program(site):
    site.shell("""cmake -B build -DFORM=STATIC; make -C build binary install
        cmake -S app -B app/build -DCMAKE_PREFIX_PATH=$PWD/build/STATIC; make -C app/build
        rm build/STATIC/lib/libmine.a""")
    assert site.run("app/build/app", 0, ASCEND_OPP_PATH="").check().output == WORKING[CALLS[0]]


def test_a_project_that_names_a_missing_operator_is_refused(site):
    said = site.shell("cmake -B build -DNAMED=Chose; make -C build binary", fails=True)
    assert "names an operator `Chose`, which no host file defines" in said


def describe(site, soc="Ascend910B1", fails=False, **changes):
    four, one = ({"format": "ND", "shape": [n], "type": kind} for n, kind in ((4, "float"), (1, "int64")))
    attributes = [{"name": "step_size", "type": "float", "value": 0.1}]
    wanted = {"op": "Ramp", "input_desc": [four, one], "output_desc": [four], "attr": attributes} | changes
    (site.top / "op.json").write_text(json.dumps([wanted]), "utf-8-sig")
    return site.shell(f"atc --singleop=op.json --output=models/deeper --soc_version={soc}", fails)


def test_a_single_operator_model_serves_just_the_call_that_it_was_made_for(site):
    describe(site)
    models = site.top / "models"
    assert site.run("by_name", "Ramp", 4, models, ASCEND_OPP_PATH="").check().output == "-1 10 0 1.1 2.2 3.3"
    for name, n, status, words in (
        ("Ramp", 2, 100024, "no model serves DT_FLOAT[2] DT_INT64[1] -> DT_FLOAT[2] step_size=0.1"),
        ("Absent", 4, 100024, "operator `Absent`: no model"),
        ("Ramp", 8, 100000, "output 0 is DT_FLOAT[8], but its buffer has 16 bytes"),
    ):
        run = site.run("by_name", name, n, models)
        assert (run.output, words in run.errors[0].message) == (f"status {status}", True)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"op": "Absent"}, "no installed package has an operator `Absent`"),
        ({"soc": "Ascend950PR_9589"}, "installed for dav-2201"),
        ({"output_desc": [{"format": "ND", "shape": [4], "type": "float16"}]}, "is float, int64, float16"),
        ({"output_desc": [{"format": "ND", "shape": [-1], "type": "float"}]}, "fixed shapes"),
        ({"output_desc": [{"format": "ND"}]}, "'shape' is missing"),
        ({"output_desc": []}, "are 2 and 1"),
        ({"attr": [{"name": "step"}]}, "no attribute `step`"),
    ],
)
def test_atc_names_what_it_cannot_make(site, changes, words):
    assert words in describe(site, fails=True, **changes)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("OP_ADD(Ramp);", "", "defines no operator"),
        (".SetTiling(Tiling)", "", "has no tiling function"),
        ('.AddConfig("ascend910b")', "", 'lacks `AddConfig\\("ascend910b"\\)`'),
        ("{ge::DT_INT64, ge::DT_INT64}", "{ge::DT_INT64}", "lists of `first` of `Ramp` must be as long"),
        ("{ge::DT_INT64, ge::DT_INT64}", "{ge::DT_INT32, ge::DT_INT32}", "cannot have `ValueDepend`"),
        ('Input("x")', 'Input("x").ParamType(ops::DYNAMIC)', "cannot package `x` of `Ramp` yet"),
        ("void ramp(", "void ramp_kernel(", "has no kernel `ramp`"),
        ("#define ALONE 1", "constexpr int ALONE = 1;", "value of the tiling key `ALONE`"),
    ],
)
def test_a_faulty_package_is_not_built(old, new, words):
    host, kernel = (Source(name, text.replace(old, new)) for name, text in (("h.cpp", RAMP_HOST), ("k.cpp", RAMP)))
    with pytest.raises(CompileError, match=words):
        assemble([host], BuildOptions(), ["dav-2201"], lambda *_: Kernel(kernel))
