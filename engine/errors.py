"""The one error that stands for a user's mistake."""

from collections.abc import Mapping


class InputError(ValueError):
    """Bad input. The message is for the user: it names the place and the cause."""

    def __init__(self, cause: str, line: int | None = None, column: int | None = None) -> None:
        place = [f"{name} {number}" for name, number in (("line", line), ("column", column)) if number]
        super().__init__(f"{', '.join(place)}: {cause}" if place else cause)
        self.cause, self.line, self.column = cause, line, column


class ConfigError(InputError):
    """Refused settings: a cause for each, by dotted name. Causes that span settings are under ""."""

    def __init__(self, problems: Mapping[str, str]) -> None:
        super().__init__("\n".join(f"{name}: {cause}" if name else cause for name, cause in problems.items()))
        self.problems = problems
