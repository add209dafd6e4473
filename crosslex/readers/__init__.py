"""Files to documents. A format's library is loaded when its first file is read."""

from crosslex.readers.dates import parse_date
from crosslex.readers.reading import read, read_bytes, source_root
from crosslex.readers.records import write_csv
from crosslex.readers.rows import read_rows
from crosslex.readers.walking import lies_within

__all__ = ["lies_within", "parse_date", "read", "read_bytes", "read_rows", "source_root", "write_csv"]
