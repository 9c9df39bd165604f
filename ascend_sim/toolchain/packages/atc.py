"""Our `atc`: makes single-operator models of installed packages, for `aclopExecuteV2`.

A model is the package's library, and after it a line that says which calls it serves.
"""

import argparse
import json
import struct
import sys
from pathlib import Path
from typing import Any

from ascend_sim.chips.catalogue import arch_of
from ascend_sim.toolchain.packages.installed import package_with
from ascend_sim.toolchain.packages.products import DESCRIPTIONS, LIBRARY

MARK = "\nascend-sim model: "  # As in `native/host/operator_calls.cpp`, which also spells calls as `_call` does.
TYPES = {
    "float": 0, "float32": 0, "float16": 1, "int8": 2, "int32": 3, "uint8": 4, "int16": 6, "uint16": 7, "uint32": 8,
    "int64": 9, "uint64": 10, "bool": 12, "bfloat16": 27,
}  # fmt: skip


class ModelError(Exception):
    """The description asks for what no installed operator can do."""


def _model(wanted: dict[str, Any], soc: str) -> tuple[str, bytes]:
    name = wanted["op"]
    folder = package_with(name)
    if folder is None:
        raise ModelError(f"no installed package has an operator `{name}`: run its custom_opp_*.run first")
    operator = json.loads((folder / DESCRIPTIONS / name).read_text())
    if operator["arch"] != arch_of(soc):
        raise ModelError(f"`{name}` is installed for {operator['arch']}, and --soc_version={soc} is another chip")
    sides = [wanted.get(side, []) for side in ("input_desc", "output_desc")]
    if list(map(len, sides)) != (counts := [len(operator[side]) for side in ("inputs", "outputs")]):
        raise ModelError(f"the numbers of inputs and outputs of `{name}` are {counts[0]} and {counts[1]}")
    tensors = [*sides[0], *sides[1]]
    if any(each["format"] != "ND" or min(each["shape"], default=0) < 0 for each in tensors):
        raise ModelError(f"ascend-sim makes models of `{name}` only for fixed shapes in the ND format")
    codes = tuple(TYPES.get(each["type"]) for each in tensors)
    if codes not in zip(*(types for _, types, _ in operator["inputs"] + operator["outputs"]), strict=True):
        raise ModelError(f"no position in the `DataType` lists of `{name}` is {', '.join(t['type'] for t in tensors)}")
    attributes = {each["name"]: each for each in wanted.get("attr", [])}
    if unknown := attributes.keys() - {each[0] for each in operator["attributes"]}:
        raise ModelError(f"`{name}` has no attribute `{min(unknown)}`")
    return name, (folder / LIBRARY).read_bytes() + f"{MARK}{_call(name, sides, attributes)}".encode()


def _call(name: str, sides: list[list[dict[str, Any]]], attributes: dict[str, dict[str, Any]]) -> str:
    inputs, outputs = ("".join(f" {TYPES[t['type']]}{json.dumps(t['shape'])}" for t in side) for side in sides)
    settings = "".join(f" {key}={_value(attributes[key])}" for key in sorted(attributes))
    return f"{name}{inputs} ->{outputs}{settings}"


def _value(attribute: dict[str, Any]) -> str:
    if attribute["type"] == "float":
        return f"{struct.unpack('f', struct.pack('f', float(attribute['value'])))[0]:.9g}"
    return str(int(attribute["value"]))


def main() -> int:
    parser = argparse.ArgumentParser("atc", description="ascend-sim's stand-in for atc. It converts no networks.")
    parser.add_argument("--singleop", type=Path, required=True, help="a JSON list of operators, with their tensors")
    parser.add_argument("--output", type=Path, required=True, help="the folder for the models")
    parser.add_argument("--soc_version", required=True, help="such as Ascend910B1")
    given = parser.parse_args()
    try:
        models = [_model(each, given.soc_version) for each in json.loads(given.singleop.read_bytes())]
        given.output.mkdir(parents=True, exist_ok=True)
        for number, (name, model) in enumerate(models):
            (given.output / f"{number}_{name}.om").write_bytes(model)
    except (ModelError, OSError) as error:
        print(f"atc: error: {error}", file=sys.stderr)
    except (KeyError, TypeError, ValueError) as error:
        problem = f"{error} is missing" if isinstance(error, KeyError) else error
        print(f"atc: error: {given.singleop} is not a list of operators: {problem}", file=sys.stderr)
    else:
        print("ATC run success")
        return 0
    return 1
