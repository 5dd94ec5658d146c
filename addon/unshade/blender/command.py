"""`blender --command unshade …`"""

import subprocess
import sys

from ..errors import UnshadeError
from .client.process import command_line
from .scans import command as scans


def run(arguments: list[str]) -> int:
    try:
        if scans.is_for_scans(arguments):
            return scans.run(arguments)
        return subprocess.run(command_line("__main__", *arguments), check=False).returncode
    except UnshadeError as error:
        print(f"unshade: {error}", file=sys.stderr)
        return 1
