"""The database: the only code that spells the path of a field, or uses the private API of FiftyOne."""

from pearl_ops.core.errors import PearlOpsError, one_line

try:
    import fiftyone  # noqa: F401
except Exception as error:  # importing FiftyOne starts its database, and its error classes are then out of reach
    raise PearlOpsError(
        f"FiftyOne cannot start ({one_line(error)}); it needs MongoDB 6 or later: run `pearl-ops install-database`, "
        "or start mongod and set FIFTYONE_DATABASE_URI."
    ) from error
