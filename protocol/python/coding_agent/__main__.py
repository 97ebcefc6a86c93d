"""python -m coding_agent COMMAND runs that command of the binary, with the adapter's defaults."""

from __future__ import annotations

import json
import sys

from . import worker
from ._envelope import failure
from ._forward import forward


def _fail(error: str) -> int:
    print("coding-agent:", error, file=sys.stderr)
    if "--json" in sys.argv:
        print(json.dumps(failure(error).to_dict()))
    return 2


if __name__ == "__main__":
    if sys.argv[1:2] == ["worker"]:
        worker.run(sys.argv[2:])
    sys.exit(forward(sys.argv[1:], _fail))
