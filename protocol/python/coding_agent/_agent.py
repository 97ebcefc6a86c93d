"""The stage, as an orchestrator calls it in process."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any

from ._binary import answer
from ._config import CodingConfig
from ._envelope import Request, Response, failure

# The binary reads none of these, so they need not be fit for JSON.
_UNREAD = ("shared", "objective")


class CodingAgent:
    """Answers requests. Several threads may share one."""

    name = "coding"

    def __init__(self, config: CodingConfig | None = None) -> None:
        self.config = config or CodingConfig()

    def handle(self, request: Request | Mapping[str, Any]) -> Response:
        """Do the task. Whatever goes wrong gives a failed response, not an exception."""
        try:
            envelope = dict(request if isinstance(request, Mapping) else request.to_dict())
        except Exception as error:
            return failure(f"cannot read the request: {error!r}; pass a dict, or an object with to_dict()")
        metadata = envelope.pop("metadata") if isinstance(envelope.get("metadata"), Mapping) else {}
        response = self._answer({key: value for key, value in envelope.items() if key not in _UNREAD})
        response.task_id, response.run_id = _text(envelope.get("task_id")), _text(envelope.get("run_id"))
        response.metadata = dict(metadata)
        return response

    def _answer(self, envelope: dict[str, Any]) -> Response:
        try:
            data = json.dumps(envelope, default=os.fspath, allow_nan=False).encode()
        except (TypeError, ValueError, RecursionError) as error:
            return failure(f"the request cannot be written as JSON: {error}; put only JSON values and paths in it")
        return answer(self.config, data)


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
