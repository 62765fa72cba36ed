"""A comma makes a list. People also write one inside a number, as in 2,500 or 0,1, and we never guess."""

import re
from functools import cache
from typing import Annotated, Any, get_args, get_origin

from pydantic import TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DECIMAL = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")


def doubt_about(field: FieldInfo, text: str) -> str | None:
    """Why `text` cannot be taken for a list, if a comma in it may be part of a number."""
    for word in dict.fromkeys(word.strip(",") for word in text.split() if re.search(r"\d,\d", word)):
        whole = [word.replace(",", "")] if _THOUSANDS.fullmatch(word) else []
        fraction = [word.replace(",", ".")] if _DECIMAL.fullmatch(word) and _takes_fractions(field) else []
        numbers = [number for number in whole + fraction if _is_legal(field, number)]
        is_padded = re.search(r"\d,0\d", word)  # Nobody means the list 1 and 0 by "1,000".
        if not numbers and not is_padded:
            continue
        spelling = " or ".join(numbers or whole + fraction) or "numbers"
        if is_padded or not all(_is_legal(field, item) for item in word.split(",")):
            return f"a comma makes a list; write {spelling:.60} without one"
        listed = word.replace(",", ", ")
        return (
            f'{word} may be one number or a list; write {spelling} for the number, or "{listed}" for the list'
        )
    return None


@cache
def _one_value(field: FieldInfo) -> TypeAdapter[Any]:
    if get_origin(field.annotation) is tuple:
        return TypeAdapter(get_args(field.annotation)[0])
    limited: Any = Annotated[(field.annotation, *field.metadata, None)]  # It needs one annotation at least.
    return TypeAdapter(limited)


def _takes_fractions(field: FieldInfo) -> bool:
    return float in (field.annotation, *get_args(field.annotation))


def _is_legal(field: FieldInfo, text: str) -> bool:
    try:
        _one_value(field).validate_python(text)
    except ValidationError:
        return False
    return True
