"""The steps that a user takes, grouped by what they are doing."""

import pearl_ops.store  # noqa: F401  (first, for its message where FiftyOne cannot start)
