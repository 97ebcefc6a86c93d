"""Hands a command line to the binary."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Sequence

from ._binary import BinaryError, find
from ._config import CodingConfig, environment


def forward(arguments: Sequence[str], fail: Callable[[str], int]) -> int:
    """Become the binary, so that signals and streams are its own. If it cannot be run, return fail(reason)."""
    config = CodingConfig()
    try:
        command = [find(config), *arguments]
        if os.name == "nt":
            return subprocess.call(command, env=environment(config))
        os.execve(command[0], command, environment(config))
    except BinaryError as error:
        return fail(str(error))
    except OSError as error:
        return fail(str(BinaryError(f"cannot run the coding-agent binary: {error}")))
