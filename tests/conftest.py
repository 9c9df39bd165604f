import pytest

import ascend_sim
from ascend_sim.chips import CHIPS, DEFAULT_ARCH

PREAMBLE = '#include "kernel_operator.h"\n#include "c_api/asc_simd.h"\nusing namespace AscendC;\n'


@pytest.fixture(scope="session", params=list(CHIPS))
def arch(request):
    return request.param


@pytest.fixture(scope="session")
def build():
    """Compile a source once for all the tests that share it."""
    libraries = {}

    def build(source, arch=DEFAULT_ARCH, **options):
        key = (source, arch, repr(options))
        if key not in libraries:
            libraries[key] = ascend_sim.compile(PREAMBLE + source, arch=arch, **options)
        return libraries[key]

    return build


@pytest.fixture(scope="session")
def marked():
    """The comments on a finding's lines, so that a test names lines by marker: `Add(...);  // reader`."""
    return lambda finding: {place.text.partition("//")[2].strip() for place in finding.locations} - {""}
