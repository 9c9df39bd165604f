"""Random programs, against C's rules as written down here, and against Python itself for control flow."""

import operator
import random

import numpy as np
import pytest

INTEGERS = [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64]
PLAIN = {"+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "|": operator.or_}
PLAIN |= {"^": operator.xor, "<": operator.lt, ">=": operator.ge, "==": operator.eq}


def wrapped(number, kind):
    return np.array(number % 2**64, np.uint64).astype(kind)[()]


def promoted(number):
    return type(number) if number.itemsize >= 4 else np.int32


def in_c(symbol, left, right):
    """None where C leaves it undefined, or where pyasc refuses."""
    kinds = [promoted(left), promoted(right)]
    if np.float32 in kinds:
        left, right = np.float32(left), np.float32(right)
        allowed = symbol in ("+", "-", "*") or (symbol == "/" and right != 0)
        result = (PLAIN | {"/": operator.truediv})[symbol](left, right) if allowed else None
        return result if result is not None and np.isfinite(result) else None
    if symbol in ("<<", ">>"):
        fits = 0 <= right < 8 * np.dtype(kinds[0]).itemsize
        return (
            wrapped(int(left) << int(right) if symbol == "<<" else int(left) >> int(right), kinds[0]) if fits else None
        )
    widest = max(np.dtype(kind).itemsize for kind in kinds)
    unsigned = any(np.dtype(kind).kind == "u" and np.dtype(kind).itemsize == widest for kind in kinds)
    kind = np.dtype(f"{'u' if unsigned else 'i'}{widest}").type
    a, b = int(wrapped(int(left), kind)), int(wrapped(int(right), kind))
    if symbol in ("<", ">=", "=="):
        return None if "u" in (left.dtype.kind, right.dtype.kind) else np.int32(PLAIN[symbol](a, b))
    if symbol in PLAIN:
        return wrapped(PLAIN[symbol](a, b), kind)
    if b == 0 or (b == -1 and a == np.iinfo(kind).min):
        return None
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return wrapped(a - quotient * b if symbol == "%" else quotient, kind)


def expression(rng, variables, depth):
    if depth == 0:
        return rng.choice(list(variables.items()))
    while True:
        left, right = (expression(rng, variables, rng.randrange(depth)) for _ in range(2))
        if rng.random() < 0.3:
            literal = rng.choice([1, 3, -7, 31, -(2**31), 2**31, 2**40, 0.1, -2.5])
            kind = np.float32 if isinstance(literal, float) else np.int32 if literal < 2**31 else np.int64
            left, right = rng.sample([left, (f"({literal})", kind(literal))], 2)
        symbol = rng.choice([*PLAIN, "/", "//", "%", "<<", ">>"])
        if (result := in_c(symbol, left[1], right[1])) is not None:
            text = f"({left[0]} {symbol} {right[0]})"
            return (f"(-{text})", -result) if rng.random() < 0.1 else (text, result)


@pytest.mark.parametrize("seed", range(3))
def test_arithmetic_follows_c(python, seed):
    rng = random.Random(seed)
    variables = {"f": np.float32(rng.uniform(-9, 9))}
    for kind in INTEGERS:
        variables[f"small_{kind.__name__}"] = wrapped(rng.randint(-9, 20), kind)
        variables[f"any_{kind.__name__}"] = wrapped(rng.getrandbits(64), kind)
    with np.errstate(all="ignore"):
        cases = [expression(rng, variables, 3) for _ in range(250)]
    stores = "".join(
        f"    {'floats' if isinstance(value, np.float32) else 'integers'}.set_value({index}, {text})\n"
        for index, (text, value) in enumerate(cases)
    )
    kernel = python(
        f"import asc\n@asc.jit\ndef kernel(whole, real, {', '.join(variables)}):\n"
        "    integers, floats = asc.GlobalTensor(), asc.GlobalTensor()\n"
        f"    integers.set_global_buffer(whole)\n    floats.set_global_buffer(real)\n{stores}"
    )["kernel"]
    whole, real = np.zeros(len(cases), np.int64), np.zeros(len(cases), np.float32)
    kernel[1](whole, real, **variables)
    for index, (text, value) in enumerate(cases):
        if isinstance(value, np.float32):
            assert real[index] == value, text
        else:
            assert whole[index] == wrapped(int(value), np.int64), text


NAMES = "abcd"


def statements(rng, depth, counters):
    """Values stay small and positive, so that Python and C agree."""

    def term():
        return rng.choice([*NAMES, *counters, str(rng.randrange(9))])

    def condition():
        simple = [f"{term()} {rng.choice(['<', '>', '!='])} {term()}" for _ in range(2)]
        return rng.choice([simple[0], " and ".join(simple), " or ".join(simple), f"not {simple[0]}", f"{term()} % 2"])

    def nested(*more):
        return [f"    {line}" for line in statements(rng, depth - 1, [*counters, *more])]

    lines = []
    for _ in range(rng.randint(1, 3)):
        first, second = rng.sample(NAMES, 2)
        match rng.randrange(9 if depth else 6):
            case 0:
                lines += [f"{first} = ({term()} * {term()} + {term()}) % 97"]
            case 1:
                lines += [f"{first}, {second} = {second}, {first}"]
            case 2:
                lines += [f"{first} = {term()}"]
            case 3:
                lines += [f"{first} = {term()} if {condition()} else {term()}"]
            case 4:
                lines += [f"{first}, {second} = mixed({term()}, {term()})"]
            case 5:
                lines += [f"pair = [{first}, {second}]", f"{first} += 1", f"{second} = pair[0]"]
            case 6:
                lines += [f"if {condition()}:", *nested(), *(["else:", *nested()] if rng.random() < 0.5 else [])]
            case 7:
                lines += [f"for i{depth} in range({term()} % 3, {term()} % 6, 2):", *nested(f"i{depth}")]
            case 8:
                lines += [f"n{depth} = 0", f"while n{depth} < {term()} % 4:", *nested(), f"    n{depth} += 1"]
    return lines


@pytest.mark.parametrize("seed", range(3))
def test_control_flow_agrees_with_python(python, seed):
    rng, count = random.Random(seed), 25
    helpers = "@jit\ndef mixed(p, q):\n    if p > q:\n        p = p - q\n    return q, p\n"
    for number in range(count):
        body = ["c, d = 3, 4", *statements(rng, 3, []), *statements(rng, 3, []), "return a, b, c, d"]
        helpers += f"@jit\ndef case{number}(a, b):\n" + "".join(f"    {line}\n" for line in body)
    calls = "".join(
        f"    result = case{number}(a, b)\n"
        + "".join(f"    results.set_value({4 * number + at}, result[{at}])\n" for at in range(4))
        for number in range(count)
    )
    kernel = python(
        f"import asc\njit = asc.jit\n{helpers}@jit\ndef kernel(out, a, b):\n"
        f"    results = asc.GlobalTensor()\n    results.set_global_buffer(out)\n{calls}"
    )["kernel"]
    plain = python(helpers, jit=lambda function: function)
    for a, b in ((0, 5), (7, 2), (40, 41)):
        out = np.zeros((count, 4), np.int32)
        kernel[1](out, a, b)
        assert out.tolist() == [list(plain[f"case{number}"](a, b)) for number in range(count)]
