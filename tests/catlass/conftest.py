from pathlib import Path

import pytest

HEADER = f'#include "{Path(__file__).with_name("assemblies.h")}"\n'


@pytest.fixture(scope="session")
def assemble(build):
    return lambda source, **options: build(HEADER + source, "dav-2201", **options)
