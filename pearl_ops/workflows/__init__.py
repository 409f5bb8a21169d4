"""The user's steps, on FiftyOne collections. The only part of the library that imports FiftyOne."""

from pearl_ops.errors import PearlOpsError, one_line

try:
    import fiftyone  # noqa: F401
except Exception as error:  # importing FiftyOne starts its database, and its error classes are then out of reach
    raise PearlOpsError(
        f"FiftyOne cannot start ({one_line(error)}); it needs MongoDB 6 or later: run `pearl-ops install-database`, "
        "or start mongod and set FIFTYONE_DATABASE_URI."
    ) from error
