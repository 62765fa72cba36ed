"""What an archive holds besides the files that `lab run` writes. docs/archives.md describes it."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from labsite.experiments.models import StoredRecord

FORMAT = 2  # It adds analyses and repeats to format 1, so one reader serves both.
MANIFEST = "manifest.json"
RECORDS = "records.jsonl"
REPORT = "report.html"
ANALYSES = "analyses.csv"

Ended = Literal["done", "failed", "cancelled"]
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, from_attributes=True)


class ArchivedRun(Part):
    condition: int
    key: str
    seed: int
    status: Ended
    progress: float = Field(ge=0, le=1)
    seconds: float = Field(ge=0, le=1e9)
    error: Text = Field(max_length=10_000)


class Manifest(Part):
    format: int
    name: Text = Field(min_length=1, max_length=200)
    notes: Text = Field(max_length=20_000)
    status: Ended
    results_version: int = Field(ge=0, le=10**6)
    versions: dict[Text, Text] = Field(max_length=50)
    records: int
    runs: list[ArchivedRun]
    analyses: int = Field(default=0, ge=0)


def analysis_folder(number: int) -> str:
    """Counting from 1. It is laid out as an archive is, without a report."""
    return f"analyses/{number}/"


def archived_models() -> dict[str, type[StoredRecord]]:
    """By label. Saved machine state stays out: it is large, a seed gives it again, and kernels trust it."""
    return {
        model._meta.label_lower: model
        for model in StoredRecord.__subclasses__()
        if bytes not in model.kind.__annotations__.values()
    }
