"""The errors that users can fix. Each message says what failed, where, and what to do."""

lazy from pydantic import ValidationError


class PotkaError(Exception):
    """The base of the errors that are shown as a message, with no traceback."""


class InputError(PotkaError):
    """The input or the call was wrong, and nothing was changed."""


class SetupError(PotkaError):
    """This machine lacks something, such as a server, a parser's model or an optional package."""


def invalid(error: ValidationError, where: str) -> InputError:
    """Pydantic's errors on one line, without the values, which may include a password."""
    faults = (
        ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))
        for fault in error.errors()
    )
    return InputError(f"{where}: {'; '.join(faults)}.")


def describe(error: BaseException) -> str:
    """Any error as a short text that PostgreSQL can store."""
    message = str(error) if isinstance(error, PotkaError) else f"{type(error).__name__}: {error}"
    return message[:4000].replace("\0", "").encode(errors="replace").decode()
