"""The stage as a subprocess: python -m coding_agent.worker --request-file F --response-file F."""

from __future__ import annotations

import argparse
import json
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ._agent import CodingAgent
from ._binary import answer
from ._config import CodingConfig
from ._envelope import Response, failure
from ._forward import forward


def main(argv: Sequence[str] | None = None) -> int:
    """Answer one request. Return 0 if it succeeded, 1 if it failed, and 2 if there is no response."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="python -m coding_agent.worker", add_help=False, allow_abbrev=False)
    parser.add_argument("--request-file", default="-")
    parser.add_argument("--response-file", default="-")
    files, others = parser.parse_known_args(arguments)
    if others:
        return forward(["worker", *arguments], fail=lambda error: _deliver(failure(error), files.response_file))
    if files.response_file != "-" and os.path.realpath(files.response_file) == os.path.realpath(files.request_file):
        parser.error("the response would replace the request; name two files")
    try:
        _remove_earlier(files.response_file)
    except OSError as error:
        return _undelivered(files.response_file, error)
    return _deliver(_respond(files.request_file), files.response_file)


def _respond(request_file: str) -> Response:
    try:
        data = sys.stdin.buffer.read() if request_file == "-" else Path(request_file).read_bytes()
    except OSError as error:
        return failure(f"cannot read the request: {error}; check --request-file")
    try:
        # Python writes NaN, which only Python reads.
        request = json.loads(data)
    except (ValueError, RecursionError):
        request = None
    # The binary reads more encodings, and says better what is wrong.
    return CodingAgent().handle(request) if isinstance(request, dict) else answer(CodingConfig(), data)


def _is_replaceable(path: Path) -> bool:
    """A rename would replace a link, a pipe or a device, where it should be written to."""
    return not path.is_symlink() and (path.is_file() or not path.exists())


def _remove_earlier(name: str) -> None:
    """If this process were killed, an earlier response would be taken for this one."""
    if name != "-" and _is_replaceable(path := Path(name)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)


def _deliver(response: Response, name: str) -> int:
    text = json.dumps(response.to_dict()) + "\n"
    try:
        if name == "-":
            print(text, end="", flush=True)
        else:
            _write_whole(Path(name), text)
    except OSError as error:
        return _undelivered(name, error)
    if not response.ok:
        print("coding-agent:", json.dumps(response.error, ensure_ascii=False)[1:-1], file=sys.stderr)
    return 0 if response.ok else 1


def _write_whole(path: Path, text: str) -> None:
    if not _is_replaceable(path):
        path.write_text(text, encoding="ascii")
        return
    temporary = path.with_name(f".response-{os.urandom(8).hex()}")
    try:
        temporary.write_text(text, encoding="ascii")
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _undelivered(name: str, error: OSError) -> int:
    reason = f"cannot write the response to {name!r}: {error.strerror}; name a file that you can write"
    print("coding-agent:", reason, file=sys.stderr)
    return 2


def run(argv: Sequence[str]) -> NoReturn:
    """Be the whole process. SIGTERM becomes an exception, so that the binary is stopped too."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.exit(main(argv))


if __name__ == "__main__":
    run(sys.argv[1:])
