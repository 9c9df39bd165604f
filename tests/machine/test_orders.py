"""The race and deadlock checks against a search through every order of small random programs."""

import random
from collections import Counter

import numpy as np
import pytest

import ascend_sim

# One kernel interprets them all. Each row of `program` is an operation and three numbers.
INTERPRETER = """
__global__ __vector__ void interpret(__gm__ int32_t* program, int32_t length, __gm__ float* gm)
{
    InitSocState();
    LocalMemAllocator<> allocator;
    LocalTensor<float> ub = allocator.Alloc<float>(64);
    GlobalTensor<float> global;
    global.SetGlobalBuffer(gm);
    DataCopy(ub, global, 64);
    PipeBarrier<PIPE_ALL>();
    for (int32_t row = 0; row < length; ++row) {
        int32_t a = program[4 * row + 1], b = program[4 * row + 2], c = program[4 * row + 3];
        switch (program[4 * row]) {
            case 0: DataCopy(ub[8 * a], global[8 * b], 16); break;
            case 1: Add(ub[8 * a], ub[8 * b], ub[8 * b], 16); break;
            case 2: DataCopy(global[8 * a], ub[8 * b], 16); break;
            case 3: asc_sync_notify(pipe_t(a), pipe_t(b), c); break;
            case 4: asc_sync_wait(pipe_t(a), pipe_t(b), c); break;
            case 5: asc_sync_pipe(pipe_t(a)); break;
            case 6: asc_sync(); break;
        }
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(global[64], ub, 64);
    PipeBarrier<PIPE_ALL>();
}
"""
LOAD, ADD, STORE, SET, WAIT, BARRIER, ALL = range(7)
V, MTE2, MTE3 = PIPES = (1, 4, 5)


def random_program(rng):
    program = []
    for _ in range(rng.randint(2, 5)):
        operation = rng.choice([LOAD, ADD, STORE])
        places = (0, 2, 4) if operation == ADD else (0, 1, 2, 4)  # A vector call's operands may not partly overlap.
        program.append((operation, rng.choice(places), rng.choice(places), 0))
    for flag in range(rng.randint(0, 5)):
        source, target = rng.sample(PIPES, 2)
        at = rng.randint(0, len(program))
        program.insert(at, (SET, source, target, flag))
        program.insert(rng.randint(0 if rng.random() < 0.3 else at + 1, len(program)), (WAIT, source, target, flag))
    for _ in range(rng.randint(0, 2)):
        program.insert(rng.randint(0, len(program)), rng.choice([(BARRIER, rng.choice(PIPES), 0, 0), (ALL, 0, 0, 0)]))
    return program


def pipe_of(row):
    return {LOAD: MTE2, ADD: V, STORE: MTE3, SET: row[1], WAIT: row[2], BARRIER: row[1], ALL: None}[row[0]]


def conflict(first, second):
    def touched(row):
        written, read = {LOAD: ("ub", "gm"), ADD: ("ub", "ub"), STORE: ("gm", "ub")}[row[0]]
        return {(written, row[1]), (written, row[1] + 1)}, {(read, row[2]), (read, row[2] + 1)}

    (first_writes, first_reads), (second_writes, second_reads) = touched(first), touched(second)
    return bool(first_writes & (second_writes | second_reads) or second_writes & first_reads)


def explore(program, vector_in_order):
    """Step a model of the chip through every state. A race is two conflicting instructions in flight at once."""
    waiting, started, finished = range(3)
    race = deadlock = False
    seen, stack = set(), [(waiting,) * len(program)]
    while stack:
        state = stack.pop()
        if state in seen:
            continue
        seen.add(state)
        flying = [row for row, phase in zip(program, state, strict=True) if phase == started and row[0] <= STORE]
        race |= any(conflict(one, other) for at, one in enumerate(flying) for other in flying[:at])
        successors = []
        for at, row in enumerate(program):
            before = list(zip(program[:at], state[:at], strict=True))
            own = [(other, phase) for other, phase in before if pipe_of(other) == pipe_of(row)]
            pipe_idle = all(phase == finished for _, phase in own)
            issued = all(phase == finished for other, phase in before if other[0] == ALL)
            reached = issued and all(phase != waiting for _, phase in own)
            if state[at] == started:
                can_move = row[0] != SET or pipe_idle
            elif row[0] == ALL:
                can_move = all(phase == finished for _, phase in before)
            elif row[0] == WAIT:
                can_move = reached and state[program.index((SET, *row[1:]))] == finished
            else:
                can_move = reached and (pipe_idle or not (row[0] == BARRIER or (row[0] == ADD and vector_in_order)))
            if can_move and state[at] != finished:
                phase = started if state[at] == waiting and row[0] <= SET else finished
                successors.append((*state[:at], phase, *state[at + 1 :]))
        deadlock |= not successors and set(state) != {finished}
        stack += successors
    return "deadlock" if deadlock else "race" if race else "clean"


def run_program(kernel, program, **options):
    gm = np.arange(128, dtype=np.float32) ** 1.5
    return kernel[1](np.array(program, np.int32), len(program), gm, check=False, **options)


@pytest.mark.parametrize(
    ("arch", "auto_sync", "vector_in_order"),
    [("dav-3510", True, True), ("dav-2201", True, True), ("dav-2201", False, False)],
)
def test_findings_agree_with_a_search_of_all_orders(build, arch, auto_sync, vector_in_order):
    kernel = build(INTERPRETER, arch, auto_sync=auto_sync).interpret
    rng, verdicts = random.Random(7), Counter()
    for _ in range(250):
        program = random_program(rng)
        expected = explore(program, vector_in_order)
        kinds = {finding.kind for finding in run_program(kernel, program).findings if finding.severity != "advice"}
        assert ("deadlock" if "deadlock" in kinds else "race" if "race" in kinds else "clean") == expected, program
        assert kinds <= {"deadlock", "race"}
        verdicts[expected] += 1
    assert min(verdicts[verdict] for verdict in ("clean", "race", "deadlock")) >= 10


def test_other_orders_change_only_racy_results(build):
    kernel = build(INTERPRETER).interpret
    rng, changed = random.Random(11), Counter()
    for _ in range(120):
        program = random_program(rng)
        verdict = explore(program, vector_in_order=True)
        if verdict != "deadlock":
            first = run_program(kernel, program)
            others = [first.rerun(seed=seed) for seed in range(3)]
            assert all(other.estimated_us == first.estimated_us for other in others)
            changed[verdict] += any(not np.array_equal(other["gm"], first["gm"]) for other in others)
    assert changed["clean"] == 0
    assert changed["race"] >= 10


def test_a_run_without_a_race_has_none_to_bite(build):
    with pytest.raises(ValueError, match="no race"):
        run_program(build(INTERPRETER).interpret, [(LOAD, 0, 0, 0)]).let_race_bite()


def test_values_can_be_skipped(build):
    kernel, program = build(INTERPRETER).interpret, [(LOAD, 0, 2, 0), (ADD, 2, 0, 0)]
    full, dry = run_program(kernel, program), run_program(kernel, program, compute=False)
    assert isinstance(dry, ascend_sim.Run)
    assert ([each.kind for each in dry.errors], dry.estimated_us) == (["race"], full.estimated_us)
    assert not np.array_equal(dry["gm"], full["gm"])
