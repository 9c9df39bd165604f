"""Code from the sample projects, for an exercise that starts from a lesson's kernel."""

from ascend_sim.teaching.course import find_course
from ascend_sim.teaching.lessons.includes import expand_includes


def sample(project: str, *regions: str) -> str:
    """Regions of `src/PROJECT/PROJECT.asc`, in the order given."""
    includes = "\n\n".join(f"@@include src/{project}/{project}.asc#{region}" for region in regions)
    return expand_includes(includes, find_course()) + "\n"


def shared_kernel(name: str) -> str:
    """The kernel in `src/common/NAME.h`."""
    return expand_includes(f"@@include src/common/{name}.h#kernel", find_course()) + "\n"
