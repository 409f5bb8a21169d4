"""Vectors on disk, keyed by everything that they depend on."""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import platformdirs

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.video import split_frame

FORMAT_VERSION = 1
DEFAULT_LIMIT_GB = 20


def cache_path() -> Path:
    folder = Path(os.environ.get("PEARL_OPS_CACHE") or platformdirs.user_cache_dir("pearl-ops"))
    return folder / f"vectors-v{FORMAT_VERSION}.sqlite"


def clear_cache() -> int:
    """Delete the cached embeddings, and return the bytes freed. Tags and reports are not touched."""
    files = list(cache_path().parent.glob(f"{cache_path().name}*"))
    size = sum(file.stat().st_size for file in files)
    for file in files:
        file.unlink(missing_ok=True)
    return size


def make_key(*parts: object) -> bytes:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).digest()


def file_identity(path: str) -> tuple[str, int, int, int]:
    """Changes whenever the file does. The change time also catches a copy that keeps the modification time."""
    stat = Path(split_frame(path)[0]).stat()
    return path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


class VectorCache:
    """A SQLite table of float32 vectors with checksums. Several processes may use it at once."""

    def __init__(self) -> None:
        limit = os.environ.get("PEARL_OPS_CACHE_GB") or DEFAULT_LIMIT_GB
        try:
            self.limit_bytes = float(limit) * 1e9
        except ValueError:
            raise PearlOpsError(f"PEARL_OPS_CACHE_GB is {limit!r}; set it to a number, such as 20.") from None

    def get(self, keys: Sequence[bytes]) -> list[np.ndarray | None]:
        """``None`` for an entry that is absent or damaged."""
        vectors: list[np.ndarray | None] = [None] * len(keys)
        with _guarded(), closing(_connect()) as database:
            database.execute("BEGIN")
            for position, key in enumerate(keys):
                row = database.execute("SELECT vector, checksum FROM vectors WHERE key = ?", (key,)).fetchone()
                if row and isinstance(row[0], bytes) and zlib.crc32(key + row[0]) == row[1]:
                    vectors[position] = np.frombuffer(row[0], np.float32)
        return vectors

    def put(self, vectors: Mapping[bytes, np.ndarray]) -> None:
        """Past the size limit, the oldest entries make room."""
        blobs = {key: vector.astype(np.float32).tobytes() for key, vector in vectors.items()}
        with _guarded(), closing(_connect()) as database, database:
            rows = [(key, blob, zlib.crc32(key + blob)) for key, blob in blobs.items()]
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            used = "SELECT (page_count - freelist_count) * page_size FROM "
            used += "pragma_page_count, pragma_freelist_count, pragma_page_size"
            oldest = "DELETE FROM vectors WHERE rowid IN (SELECT rowid FROM vectors ORDER BY rowid LIMIT 64)"
            while database.execute(used).fetchone()[0] > self.limit_bytes and database.execute(oldest).rowcount:
                pass


def _connect() -> sqlite3.Connection:
    cache_path().parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(cache_path(), timeout=120)
    database.execute("PRAGMA page_size = 16384")  # five vectors of 768 fill it, where a default page wastes a quarter
    database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, checksum INTEGER)")
    return database


@contextmanager
def _guarded() -> Iterator[None]:
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        raise PearlOpsError(
            f"The cache {cache_path()} cannot be used ({error}); free some disk, run `pearl-ops clear-cache`, "
            "or set PEARL_OPS_CACHE to another folder."
        ) from error
    except sqlite3.DatabaseError:
        clear_cache()  # the file itself is damaged, and all in it can be computed again
