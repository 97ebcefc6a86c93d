"""The request and the response."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Mapping
from typing import Any, Protocol


class Request(Protocol):
    """Anything that can give a request envelope."""

    def to_dict(self) -> Mapping[str, Any]:
        """Return the envelope."""


@dataclasses.dataclass
class Artifact:
    """A file in the output folder."""

    kind: str
    path: str
    media_type: str = ""
    description: str = ""

    def to_dict(self) -> dict[str, Any]:
        """Return the artifact as it stands in an envelope."""
        return dataclasses.asdict(self)


@dataclasses.dataclass
class Response:
    """The outcome of a task. A failed one has the same keys, with empty values."""

    contract_version: str = "1.0"
    agent: str = "coding"
    task_id: str = ""
    run_id: str = ""
    status: str = "failed"
    summary: str = ""
    error: str = ""
    payload: dict[str, Any] = dataclasses.field(default_factory=dict)
    artifacts: list[Artifact] = dataclasses.field(default_factory=list)
    metrics: dict[str, Any] = dataclasses.field(default_factory=dict)
    diagnostics: dict[str, Any] = dataclasses.field(default_factory=dict)
    metadata: dict[str, Any] = dataclasses.field(default_factory=dict)

    @property
    def ok(self) -> bool:
        """Whether the task succeeded."""
        return self.status == "ok"

    def to_dict(self) -> dict[str, Any]:
        """Return a copy of the envelope."""
        return copy.deepcopy({**vars(self), "artifacts": [artifact.to_dict() for artifact in self.artifacts]})

    @classmethod
    def from_dict(cls, envelope: Mapping[str, Any]) -> Response:
        """Read an envelope, passing over the keys that a later release has added."""
        artifacts = [Artifact(**_known(Artifact, artifact)) for artifact in envelope.get("artifacts") or []]
        return cls(**{**_known(cls, envelope), "artifacts": artifacts})


def _known(kind: type[Artifact | Response], values: Mapping[str, Any]) -> dict[str, Any]:
    return {field.name: values[field.name] for field in dataclasses.fields(kind) if field.name in values}


def failure(error: str) -> Response:
    """Return the response to a task that the binary could not answer."""
    texts = ("module", "engine", "profile", "lang", "generation_mode", "output_dir", "spec_path")
    lists = ("files", "notes", "open_questions", "requirements", "planted_defects", "checks")
    return Response(
        summary="failed: " + error.partition("\n")[0],
        error=error,
        payload={
            **dict.fromkeys(texts, ""),
            **{key: [] for key in (*lists, "backups", "removed", "go_get")},
            "total_lines": 0,
        },
        metrics={"elapsed_seconds": 0, "files": 0, "total_lines": 0, "token_usage": {}},
        diagnostics={"engine": "", "profile": "", "generation_mode": "", "model": "", "spec_warnings": []},
    )
