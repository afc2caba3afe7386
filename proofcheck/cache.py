"""Earlier results on disk, in the user's own cache folder.

Each entry is signed, with a secret that is kept elsewhere. So an entry that is damaged, or that came with
someone's repository, is only a miss. SQLite keeps concurrent runs and interrupted writes apart. The cache
never fails a run: where it cannot be used, everything is checked afresh.
"""

import hmac
import os
import sqlite3
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Self

from platformdirs import user_cache_path, user_state_path

FORMAT = 1  # of the table and of what it holds; part of the file's name
MAX_BYTES = 200_000_000  # some twenty books; the oldest entries go first
EVICTED = 100  # entries that go at once
LOCK_SECONDS = 2  # another run holds the lock for one write, so a longer wait will not end
SECRET_BYTES = 32

_IS_FULL = (
    "SELECT (page_count - freelist_count) * page_size > ?"
    " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)
_EVICT = "DELETE FROM results WHERE rowid IN (SELECT rowid FROM results ORDER BY rowid LIMIT ?)"


def digest(*parts: object) -> str:
    """A key. The `repr` of a tree holds all of it but its spans."""
    return sha256(repr(parts).encode()).hexdigest()


class Cache:
    """Text by key. It opens its file when needed, and must be closed before it goes to another process."""

    def __init__(self) -> None:
        self.path = user_cache_path("proofcheck") / f"results-{FORMAT}.sqlite3"
        self._secret = _secret()
        self._version = _checker_version()
        self._database: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def get(self, key: str) -> str | None:
        key = self._version + key
        match self._execute("SELECT value, signature FROM results WHERE key = ?", key):
            case (bytes(value), bytes(signature)) if hmac.compare_digest(signature, self._sign(key, value)):
                return value.decode()
        return None

    def put(self, key: str, text: str) -> None:
        key, value = self._version + key, text.encode()
        self._execute("REPLACE INTO results VALUES (?, ?, ?)", key, value, self._sign(key, value))
        if self._execute(_IS_FULL, MAX_BYTES) == (1,):
            self._execute(_EVICT, EVICTED)

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _sign(self, key: str, value: bytes) -> bytes:
        return hmac.digest(self._secret, key.encode() + b"\0" + value, "sha256")

    def _execute(self, statement: str, *parameters: object) -> object:
        try:
            return self._connection().execute(statement, parameters).fetchone()
        except (sqlite3.Error, OSError, UnicodeError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                self.close()
                with suppress(OSError):
                    self.path.unlink()
            return None

    def _connection(self) -> sqlite3.Connection:
        if not self._database:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self.path, timeout=LOCK_SECONDS, isolation_level=None)
            self._database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value BLOB, signature BLOB)"
            )
        return self._database


def _secret() -> bytes:
    """If it cannot be kept, it lasts for this run, and so does the cache."""
    path = user_state_path("proofcheck") / "cache-secret"
    with suppress(OSError):
        if len(kept := path.read_bytes()) == SECRET_BYTES:
            return kept
    secret = os.urandom(SECRET_BYTES)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(secret)
    return secret


def _checker_version() -> str:
    """A digest of the checker's own source, which changes with every release and every edit."""
    checksum = sha256(sys.version.encode())
    for folder, _, names in sorted(os.walk(Path(__file__).parent)):
        for name in sorted(names):
            if name.endswith((".py", ".claims")):
                checksum.update(name.encode() + Path(folder, name).read_bytes())
    return checksum.hexdigest()[:16]
