"""Tables for a paper."""

import re
import unicodedata
from collections.abc import Sequence

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # They would be read as options of the \\ before them.
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}"}
    | {"−": "$-$", "×": r"$\times$", "·": r"$\cdot$", "≤": r"$\le$", "≥": r"$\ge$", "→": r"$\to$"}
    | {"–": "{--}", "“": "{``}", "”": "{''}"}
)


def escaped(text: str) -> str:
    """Text that prints as itself, on one line."""
    words = "".join(" " if unicodedata.category(sign)[0] == "C" else sign for sign in text).split()
    pieces = re.split(r"(?<=-)(?=-)", " ".join(words))  # Two hyphens would make a dash.
    return "{}".join(piece.translate(_ESCAPES) for piece in pieces)


def latex_table(
    caption: str, columns: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1
) -> str:
    """It shrinks to the width of the line, if it is wider."""
    head, *body = (" & ".join(map(escaped, row)) + r" \\" for row in (columns, *rows))
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{escaped(caption)}}}",
        r"\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{('l' * text_columns).ljust(len(columns), 'r')}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"
