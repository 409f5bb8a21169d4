"""Vectors on disk, keyed by everything that they depend on."""

import hashlib
import os
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import platformdirs

FORMAT_VERSION = 1


def cache_dir() -> Path:
    return Path(os.environ.get("PEARL_OPS_CACHE") or platformdirs.user_cache_dir("pearl-ops"))


def make_key(*parts: object) -> bytes:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).digest()


def file_identity(path: str) -> tuple[str, int, int, int]:
    """Changes whenever the file does. The change time also catches a copy that keeps the modification time."""
    stat = Path(path).stat()
    return path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


class VectorCache:
    """A SQLite table of float32 vectors. Several processes may use it at once."""

    def __init__(self) -> None:
        self.path = cache_dir() / f"vectors-v{FORMAT_VERSION}.sqlite"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(self._connect()) as database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, timeout=120)

    def get(self, keys: Sequence[bytes]) -> list[np.ndarray | None]:
        with closing(self._connect()) as database:
            rows = [database.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone() for key in keys]
        return [np.frombuffer(row[0], np.float32) if row else None for row in rows]

    def put(self, vectors: Mapping[bytes, np.ndarray]) -> None:
        rows = [(key, vector.astype(np.float32).tobytes()) for key, vector in vectors.items()]
        with closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
