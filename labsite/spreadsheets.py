"""Downloads, and CSV files that hold users' own words."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from engine.studies.output import csv_pieces
from engine.studies.study import Cell

_FORMULA = re.compile(r"[\s\"]*[=+@-]")
_CALL = re.compile(r"\w\(|\|")  # Of a function, or of another program.


def download(name: str, pieces: Iterable[str], content_type: str = "text/plain") -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(pieces, content_type=f"{content_type}; charset=utf-8", headers=headers)


def spreadsheet(name: str, columns: Sequence[str], lines: Iterable[Sequence[Cell]]) -> StreamingHttpResponse:
    """With the byte-order mark that Excel needs to read names in any language. Pandas skips it."""
    return download(name, chain("\ufeff", csv_pieces(columns, lines)), "text/csv")


def as_text(words: str) -> str:
    """Keep a spreadsheet from taking a user's words for a formula.

    Only a cell's start can make one. But a spreadsheet set to split at ; or tab breaks cells up, so a later
    piece that would then call something is guarded too. Prose and bulleted lists stay as they are.
    """
    first, *later = re.split(r"(?<=[;\t\n])", re.sub(r"\r\n?", "\n", words))
    guarded = ("'" * bool(_FORMULA.match(piece) and _CALL.search(piece)) + piece for piece in later)
    return "'" * bool(_FORMULA.match(words)) + first + "".join(guarded)
