"""`blender --command unshade …`"""

import subprocess
import sys

from ..errors import UnshadeError
from .client.process import command_line


def run(arguments: list[str]) -> int:
    try:
        return subprocess.run(command_line("__main__", *arguments), check=False).returncode
    except UnshadeError as error:
        print(f"unshade: {error}", file=sys.stderr)
        return 1
