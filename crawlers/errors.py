"""Errors that are told to a person in one line, and the exit codes."""

import errno
import sqlite3

UNFINISHED = 3
POOR_RESULT = 4
INTERRUPTED = 130

_OF_THE_MACHINE = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.EMFILE, errno.ENFILE}


class ForageError(Exception):
    """The work cannot go on. The message names the cause, and no traceback is shown."""

    exit_code = 1


class DeadEnd(ForageError):
    """The same command would end in the same way, so nothing advises running it again."""


class InputError(DeadEnd, ValueError):
    """A mistake in an argument, a setting or a file that the user gave."""

    exit_code = 2


class Unusable(Exception):
    """One request or page is given up on, and the crawl goes on. The message goes to `failed.csv`.

    Write it as `cause: detail`, since failures are grouped by the part before the colon.
    """

    def __init__(self, reason: str, *, retryable: bool = False) -> None:
        super().__init__(reason)
        self.retryable = retryable
        """Whether the same command should try it again after this run has ended."""


class OutOfReach(Unusable):
    """We may not ask for the page, or the archive never had it. That is no fault of the site's or the crawl's."""


class TooLarge(Unusable):
    """A response or an archive's record is past the limit of size."""


def is_fatal(error: Exception) -> bool:
    """Whether the error is about the crawl or this machine, and not about one page."""
    return isinstance(error, ForageError | sqlite3.OperationalError) or getattr(error, "errno", 0) in _OF_THE_MACHINE


def cause_of(reason: str) -> str:
    """The part of a failure's message by which failures are grouped."""
    return reason.partition(":")[0].partition(" (")[0]


def refuse_newer(what: object, found: int, known: int) -> None:
    """Raise `InputError` if `what` is stored in a format past the newest that is `known`."""
    if found > known:
        raise InputError(f"{what} was written by a newer Forage (format {found}); upgrade to open it")


def explained(error: BaseException) -> ForageError:
    """Any error that stops a crawl, as one line."""
    if isinstance(error, ForageError):
        return error
    if isinstance(error, OSError) and error.strerror:
        return ForageError(f"cannot write or read {error.filename or 'the run folder'}: {error.strerror}")
    if isinstance(error, sqlite3.Error):
        return ForageError(f"cannot use the run's database: {error}")
    return ForageError(f"a fault in Forage stopped the crawl: {type(error).__name__}: {error} (see crawl.log)")
