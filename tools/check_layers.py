"""Fail if a C++ module includes a later module, or if C++ files depend on each other in a cycle."""

import graphlib
import re
import sys
from pathlib import Path

# A module may include only itself and earlier modules.
MODULES = [
    *("common", "stats", "table", "serialization", "partition", "audience", "lda", "evaluation"),
    *("targeting", "capping", "simulation", "api", "io", "chart", "bindings"),
]
# Maps each source directory to the prefix with which its headers are included.
INCLUDE_PREFIXES = {
    "core/include/adsegment": "adsegment/",
    "core/src": "",
    "core/io": "io/",
    "core/chart": "chart/",
    "bindings/common": "bindings/common/",
}


def read_includes(root):
    """Map the include path of each source file to the project headers that it includes."""
    includes = {}
    for directory, prefix in INCLUDE_PREFIXES.items():
        for path in (root / directory).rglob("*.[ch]pp"):
            name = prefix + path.relative_to(root / directory).as_posix()
            includes[name] = re.findall(r'^#include "(.+)"', path.read_text("utf-8"), re.MULTILINE)
    return includes


def get_module(include_path):
    """Return the module of a file. The top-level public headers form the module "api"."""
    directory, separator, _ = include_path.removeprefix("adsegment/").partition("/")
    return directory if separator else "api"


def get_component(include_path):
    """Return the name that a header shares with its source file."""
    return include_path.removeprefix("adsegment/").rpartition(".")[0]


def find_violations(includes):
    dependencies = {}
    for name, headers in sorted(includes.items()):
        component = get_component(name)
        for header in headers:
            if MODULES.index(get_module(header)) > MODULES.index(get_module(name)):
                yield f"{name} includes {header}, which is in a later module."
            if name.startswith("adsegment/") and not header.startswith("adsegment/"):
                yield f"The public header {name} includes the internal header {header}."
            if get_component(header) != component:
                dependencies.setdefault(component, set()).add(get_component(header))
    try:
        graphlib.TopologicalSorter(dependencies).prepare()
    except graphlib.CycleError as error:
        yield f"These files form a cycle: {' <- '.join(error.args[1])}."


if __name__ == "__main__":
    sys.exit("\n".join(find_violations(read_includes(Path(__file__).parent.parent))) or None)
