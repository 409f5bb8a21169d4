"""The database: the only code that spells the path of a field, or uses the private API of FiftyOne."""

from collections.abc import Iterator
from contextlib import contextmanager

from pearl_ops.core.errors import PearlOpsError, one_line


@contextmanager
def _starting() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # where the import fails, FiftyOne's own error classes are out of reach
        raise PearlOpsError(
            f"FiftyOne cannot start ({one_line(error)}); it needs MongoDB 6 or later: "
            "run `pearl-ops install-database`, or start mongod and set FIFTYONE_DATABASE_URI."
        ) from error


with _starting():
    import fiftyone.core.odm


def connect() -> None:
    """FiftyOne would do so at its first query, with an error that does not name our remedy."""
    with _starting():
        fiftyone.core.odm.get_db_client()
