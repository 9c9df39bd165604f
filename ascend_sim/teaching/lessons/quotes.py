"""Values that prose quotes from the run, written as {eval}`EXPRESSION` or {eval}`EXPRESSION:FORMAT`.

The values are kept in the `quotes` metadata of the code cell above the prose. The drift check compares the prose with
them, and the nbval plug-in compares them with a fresh run.
"""

import ast
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ascend_sim.teaching.lessons import LessonError

_ROLE = re.compile(r"\{eval\}`([^`\n]+)`")


def find_quotes(prose: str) -> list[str]:
    return _ROLE.findall(prose)


def fill_quotes(prose: str, values: Mapping[str, str]) -> str:
    for expression in find_quotes(prose):
        if expression not in values:
            raise LessonError(f"the run holds no value for `{expression}` at this point")
    return _ROLE.sub(lambda role: values[role[1]], prose)


def request_values(client: Any, expressions: Iterable[str]) -> str:
    """Ask a kernel to format the expressions, leaving no trace in its history. Returns the id of the request."""
    formatted = {expression: f"f'''{{ {expression}}}'''" for expression in expressions}
    return str(client.execute("", silent=True, user_expressions=formatted))


def read_values(reply: Mapping[str, Any]) -> dict[str, str]:
    """The kernel's answer to `request_values`."""
    values = {}
    for expression, result in reply["content"]["user_expressions"].items():
        if result["status"] != "ok":
            raise LessonError(f"cannot quote `{expression}`: {result['ename']}: {result['evalue']}")
        values[expression] = ast.literal_eval(result["data"]["text/plain"])
    return values
