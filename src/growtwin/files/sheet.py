"""The one reader of sheets as people save them: CSV with any separator, .xlsx, Parquet or zipped.

It finds the header below any title, and keeps each cell as text beside its row number, so that
`numbers` and `times` can name the row of whatever they cannot read.
"""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import pandas as pd

from growtwin.errors import InputError

MAX_BYTES = 500_000_000
MAX_ROWS = 3_000_000
_MAX_TITLE_ROWS = 200
_ROWS_PER_CHUNK = 20_000
_SEPARATORS = ",;\t|"

_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    """The wanted columns of a file as stripped text, indexed by row number (the first is 1)."""

    source: str
    cells: pd.DataFrame
    header: tuple[str, ...]
    titles: tuple[tuple[str, ...], ...]
    separator: str

    def __contains__(self, name: str) -> bool:
        return column_key(name) in self.cells

    def text(self, name: str) -> pd.Series:
        """The column called `name`, whatever its letter case, padding and punctuation."""
        self.require(name)
        return self.cells[column_key(name)]

    def require(self, *names: str) -> None:
        if missing := [name for name in names if name not in self]:
            raise InputError(f"{self.source}: no column {', '.join(missing)}")

    def error(self, row: object, cause: str) -> InputError:
        return InputError(f"{self.source}, row {row}: {cause}")


def column_key(name: str) -> str:
    """What stays of a header without case, padding and punctuation: `% Time` is `time`."""
    return "_".join(re.findall(r"[a-z0-9]+", name.lower().replace("²", "2").replace("₂", "2")))


def read_sheet(path: Path | str, columns: Collection[str]) -> Sheet:
    """Read those of `columns` that the file has. The header is the row that names most of them."""
    keys = {column_key(name) for name in columns}
    return read_matching(path, keys.__contains__, expected=", ".join(islice(columns, 6)))


def read_matching(
    path: Path | str, wanted: Callable[[str], bool], expected: str, header_rows: int = 1
) -> Sheet:
    """Read the columns whose key is `wanted`. `expected` describes them when none is found."""
    source = str(path)

    def score(cells: list[str]) -> int:
        return sum(map(wanted, set(map(column_key, cells))))

    with _open_rows(Path(path), score) as (rows, separator):
        head = list(islice(rows, _MAX_TITLE_ROWS))
        if not head:
            raise InputError(f"{source}: the file is empty")
        at = max(range(len(head)), key=lambda index: score(head[index][1]))
        if not score(head[at][1]):
            raise InputError(f"{source}: no header row with {expected} (text must be UTF-8)")
        header = head[at][1]
        if header_rows == 2 and at:
            above = chain(head[at - 1][1], [""] * len(header))
            header = [f"{upper} {lower}" for upper, lower in zip(above, header, strict=False)]
        sheet = Sheet(
            source,
            pd.DataFrame(),
            tuple(name.strip() for name in header),
            tuple(tuple(cell.strip() for cell in cells) for _, cells in head[:at]),
            separator,
        )
        places = _column_places(sheet, head[at][0], wanted)
        cells = _gather(sheet, _body(sheet, chain(head[at + 1 :], rows), head[at][1]), places)
    return replace(sheet, cells=cells)


def read_headless(path: Path | str, places: dict[str, int], title_rows: int) -> Sheet:
    """Read a format whose columns have places (from 0) instead of names."""
    with _open_rows(Path(path), len) as (rows, separator):
        titles = tuple(tuple(cells) for _, cells in islice(rows, title_rows))
        sheet = Sheet(str(path), pd.DataFrame(), tuple(places), titles, separator)
        padding = [""] * max(places.values())
        cells = _gather(sheet, ((number, cells + padding) for number, cells in rows), places)
    return replace(sheet, cells=cells)


def first_rows(path: Path | str) -> list[str]:
    """The top of a file with commas between its cells, by which to tell its format."""
    with _open_rows(Path(path), len) as (rows, _):
        return [",".join(cells) for _, cells in islice(rows, _MAX_TITLE_ROWS)]


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a text file, or the one file in a zip archive."""
    _check_size(path, path.stat().st_size)
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            members = [
                member
                for member in archive.infolist()
                if not member.is_dir() and not member.filename.startswith("__MACOSX/")
            ]
            if len(members) != 1:
                raise InputError(f"{path}: the archive holds {len(members)} files, not one")
            _check_size(path, members[0].file_size)
            stream = archive.open(members[0])
    else:
        stream = path.open("rb")
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace", newline="") as text:
        yield text


def _check_size(path: Path, size_bytes: int) -> None:
    if size_bytes > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB")


@contextmanager
def _open_rows(
    path: Path, score: Callable[[list[str]], int]
) -> Iterator[tuple[Iterator[_Row], str]]:
    """Yield the rows that are not empty, and the separator under which a row scores highest."""
    try:
        if reader := {".xlsx": _workbook_rows, ".parquet": _parquet_rows}.get(path.suffix.lower()):
            _check_size(path, path.stat().st_size)
            with closing(reader(path)) as rows:
                yield _not_empty(rows), ""
            return
        with open_text(path) as text:
            head = list(islice(text, _MAX_TITLE_ROWS))
            separator = max(
                _SEPARATORS,
                key=lambda mark: max(map(score, csv.reader(head, delimiter=mark)), default=0),
            )
            lines = csv.reader(chain(head, text), delimiter=separator, skipinitialspace=True)
            yield _not_empty((lines.line_num, cells) for cells in lines), separator
    except (csv.Error, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: cannot be read: {error}") from error


def _not_empty(rows: Iterable[_Row]) -> Iterator[_Row]:
    return (row for row in rows if "".join(row[1]).strip())


def _workbook_rows(path: Path) -> Generator[_Row, None, None]:
    import openpyxl

    with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
        for number, values in enumerate(book.worksheets[0].iter_rows(values_only=True), 1):
            yield number, ["" if value is None else str(value) for value in values]


def _parquet_rows(path: Path) -> Generator[_Row, None, None]:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        yield 0, file.schema_arrow.names
        records = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(4096))
        for number, record in enumerate(records, 1):
            yield number, ["" if value is None else str(value) for value in record.values()]


def _column_places(sheet: Sheet, row: int, wanted: Callable[[str], bool]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, name in enumerate(sheet.header):
        if wanted(key := column_key(name)) and places.setdefault(key, place) != place:
            raise sheet.error(row, f"the column {name} appears twice")
    return places


def _body(sheet: Sheet, rows: Iterable[_Row], header: list[str]) -> Iterator[_Row]:
    """The data rows, padded to the header's width, without comments and repeated headers."""
    width = len(header)
    for number, cells in rows:
        if cells[0].startswith("#") or cells == header:
            continue
        if len(cells) > width and "".join(cells[width:]).strip():
            raise sheet.error(number, f"{len(cells)} cells under a header of {width}")
        yield number, cells + [""] * (width - len(cells))


def _gather(sheet: Sheet, rows: Iterator[_Row], places: dict[str, int]) -> pd.DataFrame:
    # In chunks, because a million rows take a tenth of the memory once pandas holds them.
    chunks: list[pd.DataFrame] = []
    while chunk := list(islice(rows, _ROWS_PER_CHUNK)):
        if len(chunks) * _ROWS_PER_CHUNK >= MAX_ROWS:
            raise InputError(f"{sheet.source}: more than the limit of {MAX_ROWS:,} rows")
        texts = {key: [cells[place].strip() for _, cells in chunk] for key, place in places.items()}
        chunks.append(pd.DataFrame(texts, index=[number for number, _ in chunk], dtype="str"))
    if not chunks:
        raise InputError(f"{sheet.source}: no rows below the header")
    return pd.concat(chunks)
