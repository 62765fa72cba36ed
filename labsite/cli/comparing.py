"""`lab compare`: folders that `lab run` wrote, side by side."""

import sys
from collections.abc import Sequence
from pathlib import Path

from engine.errors import InputError
from engine.studies.comparison import tables
from engine.studies.comparison.asking import asked_for, folder_source
from engine.studies.output import csv_pieces
from labsite.cli.out_folder import JOURNAL_FILE
from labsite.cli.running import print_summary
from labsite.spreadsheets import as_text


def compare_folders(
    folders: Sequence[Path],
    measure: str,
    groups: Sequence[str],
    reference: str,
    renames: list[str],
    form: str,
) -> None:
    if not all("=" in each for each in renames):
        raise InputError("--rename: write it as OLD=NEW")
    once = {folder.resolve(): folder for folder in folders}.values()
    sources = [folder_source(number, folder) for number, folder in enumerate(once, 1)]
    # A sweep's names hold " = " themselves, so a bare "=" is looked for first.
    pairs = (each.replace(" = ", "\0").split("=", 1) for each in renames)
    split = [pair if len(pair) == 2 else pair[0].rsplit("\0", 1) for pair in pairs]
    names = {old.replace("\0", " = ").strip(): new.replace("\0", " = ") for old, new in split}
    comparison = asked_for(sources, measure, groups, reference, names)
    for folder in once:
        if (folder / JOURNAL_FILE).exists():
            print(f"{folder} is unfinished; these are its results so far.", file=sys.stderr)
    if form == "latex":
        print(tables.as_latex(comparison), end="")
    elif form == "csv":
        sys.stdout.writelines(csv_pieces(tables.COLUMNS, tables.csv_lines(comparison, as_text)))
    else:
        print_summary(tables.summary_of(comparison))
