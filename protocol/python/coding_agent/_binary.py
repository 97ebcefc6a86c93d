"""Finds and runs the binary."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys

from ._config import CodingConfig, environment, flags
from ._envelope import Response, failure

_INSTALL = (
    "install it by running `go install ./cmd/coding-agent` in a clone of the coding-agent repository, "
    "then put it on PATH or set CODING_AGENT_BIN to its path"
)
_SECONDS_TO_STOP = 5


class BinaryError(Exception):
    """The binary cannot be run."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}; {_INSTALL}")


def find(config: CodingConfig) -> str:
    """Return the binary's path. One that was named and is missing is never replaced by another."""
    named = os.fspath(config.binary or os.environ.get("CODING_AGENT_BIN", "").strip())
    if found := shutil.which(os.path.expanduser(named) or "coding-agent"):
        return found
    if named:
        source = "the option binary" if config.binary else "CODING_AGENT_BIN"
        raise BinaryError(f"{source} is {named!r}, which is not a program that can be run")
    raise BinaryError("the coding-agent binary is not on PATH")


def answer(config: CodingConfig, request: bytes) -> Response:
    """Have the binary's worker answer one request."""
    try:
        status, output, log = _run([find(config), "worker", *flags(config)], environment(config), request)
    except BinaryError as error:
        return failure(str(error))
    except OSError as error:
        return failure(str(BinaryError(f"cannot run the coding-agent binary: {error}")))
    except ValueError as error:
        return failure(f"an option cannot be passed to coding-agent: {error}")
    try:
        envelope = json.loads(output)
    except ValueError:
        envelope = None
    if not isinstance(envelope, dict) or envelope.get("status") not in ("ok", "failed"):
        ending = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        return failure(f"coding-agent {ending} and gave no response: {log.strip()[-2000:] or 'it printed no reason'}")
    if envelope["status"] == "ok" and sys.stderr:
        sys.stderr.write(log)
    return Response.from_dict(envelope)


def _run(command: list[str], variables: dict[str, str], request: bytes) -> tuple[int, bytes, str]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=variables, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        try:
            output, log = process.communicate(request)
        except BaseException:
            _stop(process)
            raise
    return process.returncode, output, log.decode("utf-8", "replace")


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Let the binary clear up after an interruption, but leave no process behind."""
    process.terminate()
    try:
        process.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()
