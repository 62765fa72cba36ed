"""The one error that stands for a user's mistake."""


class InputError(ValueError):
    """Bad input. The message is for the user: it names the place and the cause."""

    def __init__(self, cause: str, line: int | None = None, column: int | None = None) -> None:
        place = [f"{name} {number}" for name, number in (("line", line), ("column", column)) if number]
        super().__init__(f"{', '.join(place)}: {cause}" if place else cause)
        self.cause, self.line, self.column = cause, line, column
