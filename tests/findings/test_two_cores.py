"""The race and deadlock checks against a search of all orders: two cores, scalar accesses, mutexes and all flags."""

import random
from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest

INTERPRETER = """
__global__ __mix__(0, 1) void interpret(__gm__ int32_t* programs, __gm__ float* start, __gm__ float* gm)
{
    asc_init();
    __ubuf__ float ub[32];
    asc_copy_gm2ub(ub, start + 32 * block_idx, 128);
    asc_sync();
    float seen = 0;
    for (__gm__ int32_t* row = programs + 256 * block_idx; row[0] >= 0; row += 4) {
        int32_t a = row[1], b = row[2], c = row[3];
        switch (row[0]) {
            case 0: asc_copy_gm2ub(ub + 8 * a, gm + 8 * b, 32); break;
            case 1: asc_add(ub + 8 * a, ub + 8 * b, ub + 8 * b, 8); break;
            case 2: asc_copy_ub2gm(gm + 8 * a, ub + 8 * b, 32); break;
            case 3: seen += ub[8 * b + 3]; break;
            case 4: ub[8 * a + 3] = seen; break;
            case 5: asc_sync_notify(pipe_t(a), pipe_t(b), c); break;
            case 6: asc_sync_wait(pipe_t(a), pipe_t(b), c); break;
            case 7: asc_sync(); break;
            case 8: asc_lock(pipe_t(a), c); break;
            case 9: asc_unlock(pipe_t(a), c); break;
            case 10: asc_sync_inter_arrive(pipe_t(a), c); break;
            case 11: asc_sync_inter_wait(pipe_t(a), c); break;
        }
    }
}
"""
LOAD, ADD, STORE, READ, WRITE, SET, WAIT, ALL, LOCK, UNLOCK, ARRIVE, MEET = range(12)
S, V, MTE2, MTE3 = PIPES = (0, 1, 4, 5)
# An access's pipe, the memory that it writes at `a`, and the one that it reads at `b`.
ACCESSES = {LOAD: (MTE2, "ub", "gm"), ADD: (V, "ub", "ub"), STORE: (MTE3, "gm", "ub")}
ACCESSES |= {READ: (S, None, "ub"), WRITE: (S, "ub", None)}


class Row(NamedTuple):
    operation: int
    a: int = 0
    b: int = 0
    c: int = 0


def random_programs(rng, newer):
    meetings, programs = rng.randint(0, 2), []
    shared_gm = rng.random() < 0.6
    for core in range(2):
        program = []
        for _ in range(rng.randint(1, 3)):
            operation = rng.choice([LOAD, STORE] * (1 + shared_gm) + [ADD, READ, WRITE])
            pipe, *memories = ACCESSES[operation]
            places = [rng.randrange(2) + 2 * core * (memory == "gm" and not shared_gm) for memory in memories]
            locked = newer and pipe != S and rng.random() < 0.6
            mutex = Row(LOCK, pipe, 0, int(rng.random() < 0.2))
            program += [*[mutex] * locked, Row(operation, *places), *[mutex._replace(operation=UNLOCK)] * locked]
        for flag in range(rng.randint(0, 3)):
            source, target = rng.sample(PIPES, 2)
            program.insert(at := rng.randint(0, len(program)), Row(SET, source, target, flag))
            program.insert(
                rng.randint(0 if rng.random() < 0.1 else at + 1, len(program)), Row(WAIT, source, target, flag)
            )
        for flag in range(meetings):
            program.insert(at := rng.randint(0, len(program)), Row(ARRIVE, rng.choice([V, MTE2, MTE3, MTE3]), 0, flag))
            wait = Row(MEET, rng.choice(PIPES) if newer else S, 0, flag)
            program.insert(rng.randint(0 if rng.random() < 0.1 else at + 1, len(program)), wait)
        if rng.random() < 0.3:
            program.insert(rng.randint(0, len(program)), Row(ALL))
        programs.append(program)
    return programs


def pipe_of(row):
    if row.operation in ACCESSES:
        return ACCESSES[row.operation][0]
    return {WAIT: row.b, ALL: S}.get(row.operation, row.a)


def conflict(one, other):
    def touched(core, row):
        _, *memories = ACCESSES[row.operation]
        return [
            memory and (memory, core if memory == "ub" else 0, at)
            for memory, at in zip(memories, row[1:3], strict=True)
        ]

    (writes, reads), (other_writes, other_reads) = touched(*one), touched(*other)
    return bool((writes and writes in (other_writes, other_reads)) or (other_writes and other_writes == reads))


def explore(programs, newer):
    """Try every order in which the accesses can finish. All else happens as soon as it can, which hides nothing."""
    rows = {(core, at): row for core, program in enumerate(programs) for at, row in enumerate(program)}

    def can_start(key, started, finished):
        row, before = rows[key], [(key[0], at) for at in range(key[1])]
        stops_issue = [
            each for each in before if pipe_of(rows[each]) == S and rows[each].operation in (ALL, WAIT, MEET)
        ]
        own = [each for each in before if pipe_of(rows[each]) == pipe_of(row)]
        in_order = row.operation in (READ, WRITE) or (row.operation == ADD and newer)
        needs = {
            ALL: before,
            WAIT: [each for each, other in rows.items() if each[0] == key[0] and other == Row(SET, *row[1:])],
            MEET: [each for each, other in rows.items() if (other.operation, other.c) == (ARRIVE, row.c)],
            LOCK: [each for each in before if rows[each][::3] == (UNLOCK, row.c) and rows[each].a != row.a],
        }.get(row.operation, own if in_order else [])
        return started.issuperset(own) and finished.issuperset([*stops_issue, *needs])

    def settle(started, finished):
        while True:
            size = len(started) + len(finished)
            started |= {key for key in rows.keys() - started if can_start(key, started, finished)}
            for core, at in started - finished:
                row = rows[core, at]
                own = [(core, each) for each in range(at) if pipe_of(rows[core, each]) == pipe_of(row)]
                signals = row.operation in (SET, UNLOCK, ARRIVE)
                if row.operation not in ACCESSES and (not signals or finished.issuperset(own)):
                    finished |= {(core, at)}
            if size == len(started) + len(finished):
                return started, finished

    race, seen, stack = False, set(), [settle(frozenset(), frozenset())]
    while stack:
        started, finished = stack.pop()
        if finished in seen:
            continue
        seen.add(finished)
        flying = [key for key in started - finished if rows[key].operation in ACCESSES]
        if not flying and len(finished) < len(rows):
            return "deadlock"
        race |= any(conflict(*((key[0], rows[key]) for key in (a, b))) for a in flying for b in flying if a < b)
        stack += [settle(started, finished | {key}) for key in flying]
    return "race" if race else "clean"


@pytest.mark.parametrize("arch", ["dav-3510", "dav-2201"])
def test_findings_agree_with_a_search_of_all_orders(build, arch, count=300):
    kernel, newer = build(INTERPRETER, arch).interpret, arch == "dav-3510"
    rng, verdicts = random.Random(3), Counter()
    for _ in range(count):
        programs = random_programs(rng, newer)
        table = np.full((2, 64, 4), -1, np.int32)
        for core, program in enumerate(programs):
            table[core, : len(program)] = program
        run = kernel[2](table, np.arange(64, dtype=np.float32), -np.arange(32, dtype=np.float32), check=False)
        kinds = {finding.kind for finding in run.findings}
        expected = explore(programs, newer)
        assert ("deadlock" if "deadlock" in kinds else "race" if "race" in kinds else "clean") == expected, programs
        assert {finding.kind for finding in run.errors} <= {"deadlock", "race"}
        verdicts[expected] += 1
    assert min(verdicts[verdict] for verdict in ("clean", "race", "deadlock")) >= count // 15
