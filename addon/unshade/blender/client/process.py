"""Starting Unshade's modules in a Python of their own.

ONNX Runtime never loads into Blender: on Windows its libraries clash with Blender's, and a crash would take
unsaved work along.
"""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

from ...errors import UnshadeError

PACKAGE = Path(__file__).parents[2]
# The child is isolated from the user's PYTHONPATH, as Blender is, so the folders travel as an argument.
LAUNCH = (
    "import json, runpy, sys; sys.path[:0] = json.loads(sys.argv.pop(1)); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)


def command_line(module: str, *arguments: str) -> list[str]:
    """The command that runs `module`, named relative to the package, with the libraries that Blender sees."""
    folders = [str(PACKAGE.parent), _folder_of("onnxruntime"), _folder_of("numpy")]
    return [sys.executable, "-I", "-c", LAUNCH, json.dumps(folders), f"{PACKAGE.name}.{module}", *arguments]


def _folder_of(library: str) -> str:
    spec = find_spec(library)
    if not spec or not spec.origin:
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        raise UnshadeError(f"{library} is missing for Python {version}; install the Unshade zip made for this system")
    return str(Path(spec.origin).parents[1])
