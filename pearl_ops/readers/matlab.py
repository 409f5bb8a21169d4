"""MATLAB annotation files."""

from pathlib import Path
from typing import Any

from scipy.io import loadmat

from pearl_ops.core.errors import PearlOpsError, one_line
from pearl_ops.core.files import check_file


def read_mat(path: Path) -> dict[str, Any]:
    """The variables, with structs as dicts and cells as lists. Axes of length one are squeezed out."""
    check_file(path)
    try:
        variables = loadmat(path, simplify_cells=True)
    except Exception as error:
        raise PearlOpsError(f"{path} cannot be read ({one_line(error)}); save it with MATLAB's -v7 option.") from error
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def as_list(cell: Any) -> list:
    """Undo the squeezing of a cell array that has one element."""
    return [cell] if isinstance(cell, dict | str) or not hasattr(cell, "__len__") else list(cell)
