"""The embedded store: a folder with one SQLite database and memory-mapped arrays."""

import errno
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from crosslex.errors import StoreError
from crosslex.stores.base import FORMAT_VERSION
from crosslex.stores.folder import SCHEMA, DamagedFileError, FolderView, State
from crosslex.stores.folder_change import ARRAYS_SUFFIX, FolderChange

DATABASE, LOCK = "crosslex.sqlite", "crosslex.lock"
WRITER_WAITS = 10  # seconds
_DISK_FAULTS = errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS
_APPLICATION_ID = int.from_bytes(b"xlex")
_ARRAYS_FILE = re.compile(rf"(model|segment)-[0-9a-f]{{16}}{re.escape(ARRAYS_SUFFIX)}")


class EmbeddedStore:
    def __init__(self, folder: Path) -> None:
        self.location = str(folder)
        self._folder = folder.absolute()
        self._idle: list[tuple[int, sqlite3.Connection]] = []  # each with the inode that it has open
        self._state: State | None = None

    def exists(self) -> bool:
        if not (self._folder / DATABASE).is_file():
            return False
        with self._explaining_errors(), closing(self._connect()) as database:
            return self._has_schema(database)

    @contextmanager
    def view(self, whole: bool = True) -> Iterator[FolderView]:
        with self._explaining_errors(), self._connection() as database:
            try:
                yield FolderView(database, self._begin_reading(database, whole))
            finally:
                database.rollback()

    def _begin_reading(self, database: sqlite3.Connection, whole: bool) -> State:
        failed_at = None
        while True:
            database.execute("BEGIN")
            if not self._has_schema(database):
                raise self._missing()
            (revision,) = database.execute("SELECT revision FROM state").fetchone()
            if (state := self._state) and state.revision == revision:
                return state
            state = State(database, self._folder, state)
            if not whole:
                return state
            try:
                state.open_files()
            except DamagedFileError:
                # A writer may have retired the file just now, in which case there is a newer state to read.
                if revision == failed_at:
                    raise
                failed_at = revision
                database.rollback()
            else:
                self._state = state
                return state

    @contextmanager
    def change(self, create: bool = False) -> Iterator[FolderChange]:
        with self._explaining_errors(), self._locked(create), closing(self._connect()) as database:
            for setting in (
                "page_size = 16384",
                "journal_mode = WAL",
                "secure_delete = ON",
                "cache_size = -64000",
            ):
                database.execute(f"PRAGMA {setting}")
            try:
                database.execute("BEGIN IMMEDIATE")
                if not self._has_schema(database):
                    versions = (
                        f"PRAGMA application_id = {_APPLICATION_ID}",
                        f"PRAGMA user_version = {FORMAT_VERSION}",
                    )
                    for statement in *SCHEMA, *versions:
                        database.execute(statement)
                self._sweep(database)
                change = FolderChange(database, State(database, self._folder, self._state))
                yield change
                change.finish()
                _sync_folder(self._folder)
                database.commit()
            finally:
                database.rollback()
                self._sweep(database)
            if change.erased:
                # The log still holds pages with the deleted text. The write stands even if this cannot run.
                with suppress(sqlite3.OperationalError):
                    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _locked(self, create: bool) -> Iterator[None]:
        """The one writer's turn. If a first write fails, what it created is removed."""
        from filelock import FileLock, Timeout

        is_new = not self.exists()
        if is_new and not create:
            raise self._missing()
        made_folder = is_new and self._claim_folder()
        try:
            lock = FileLock(self._folder / LOCK, timeout=WRITER_WAITS).acquire()
        except Timeout:
            raise StoreError(
                f"Another process is writing to {self.location}; try again when it ends."
            ) from None
        with lock:
            try:
                yield
            except BaseException:
                if not self.exists():
                    for name in DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", LOCK:
                        (self._folder / name).unlink(missing_ok=True)
                    if made_folder:
                        with suppress(OSError):
                            self._folder.rmdir()
                raise

    def _claim_folder(self) -> bool:
        """Whether the folder had to be made. One that holds anything but a first write's remains is refused."""
        if not self._folder.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            return True
        if not self._folder.is_dir() or any(
            not (name.startswith((DATABASE, LOCK)) or _ARRAYS_FILE.fullmatch(name))
            for name in (path.name for path in self._folder.iterdir())
        ):
            raise StoreError(
                f"{self.location} holds something other than an index; give --index a new folder."
            )
        return False

    def _sweep(self, database: sqlite3.Connection) -> None:
        """Remove the files that were retired, or that a failed write left behind."""
        in_use = "SELECT model FROM state UNION SELECT file FROM segments"
        names = {name for (name,) in database.execute(in_use)} if self._has_schema(database) else set()
        for path in self._folder.iterdir():
            if _ARRAYS_FILE.fullmatch(path.name) and path.name not in names:
                with suppress(PermissionError):  # Windows keeps a file that a reader has mapped
                    path.unlink()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            inode = (self._folder / DATABASE).stat().st_ino
        except (FileNotFoundError, NotADirectoryError):
            raise self._missing() from None
        try:
            opened, database = self._idle.pop()
        except IndexError:
            opened, database = inode, self._connect()
        if opened != inode:  # the folder was replaced
            database.close()
            database = self._connect()
        try:
            yield database
        finally:
            if os.access(self._folder, os.W_OK):
                self._idle.append((inode, database))
            else:  # it may be frozen, and would never see what the folder's owner writes
                database.close()

    def _connect(self) -> sqlite3.Connection:
        path = self._folder / DATABASE
        # Reading needs a side file, unless SQLite is told that no one is writing.
        frozen = not os.access(self._folder, os.W_OK) and not path.with_name(f"{DATABASE}-wal").exists()
        address = path.as_uri() + ("?immutable=1" if frozen else "")
        return sqlite3.connect(address, WRITER_WAITS, isolation_level=None, check_same_thread=False, uri=True)

    def _has_schema(self, database: sqlite3.Connection) -> bool:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        (application,) = database.execute("PRAGMA application_id").fetchone()
        if application != _APPLICATION_ID and database.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise StoreError(
                f"{self.location} holds something other than an index; give --index a new folder."
            )
        if version > FORMAT_VERSION:
            raise StoreError(
                f"The index in {self.location} has the newer format {version}; upgrade crosslex."
            )
        return bool(version)

    def _missing(self) -> StoreError:
        return StoreError(f"There is no index in {self.location}; build one with 'crosslex index SOURCE'.")

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            if isinstance(error, OSError) and error.errno not in _DISK_FAULTS:
                raise
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise StoreError(
                    f"The index in {self.location} is damaged ({error}); restore a copy, or index into a new folder."
                ) from error
            raise StoreError(
                f"The index in {self.location} is unchanged, but cannot be used: {error}. "
                "Check the free space and the folder's permissions."
            ) from error


def _sync_folder(folder: Path) -> None:
    """New files must outlast a power cut before the commit that names them does."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
