import pandas as pd
import pytest

from growtwin.errors import InputError
from growtwin.files.sheet import read_sheet
from growtwin.files.times import time_zone, times

DUTCH = "Europe/Amsterdam"


@pytest.fixture
def utc_of(tmp_path):
    def read(stamps, timezone=DUTCH, date_order=None, header="time", value="1"):
        path = tmp_path / "log.csv"
        path.write_text(f"{header};x\n" + "".join(f"{stamp};{value}\n" for stamp in stamps))
        found = times(read_sheet(path, ["date", "time", "x"]), "time", timezone, date_order)
        return list(found.dt.tz_convert("UTC").dt.strftime("%Y-%m-%d %H:%M"))

    return read


@pytest.mark.parametrize(
    "stamp",
    [
        "2024-01-31T14:30:00+01:00",
        "2024-01-31 13:30Z",
        "2024-01-31 08:30:00.000-0500",
        "2024-01-31 19:00 UTC+05:30",
        "2024/1/31 14:30",
        "31/01/2024 14:30",
        "31-1-24 14:30",
        "31.01.2024 14:30:00",
        "1/31/2024 2:30 PM",
        "1/31/24 2:30p",
        "31 Jan 2024 14:30",
        "January 31, 2024 2:30 pm",
        "45322.60417",
        "45322,6042",
        "1706707800",
    ],
)
def test_spellings_of_one_instant(utc_of, stamp):
    assert utc_of([stamp]) == ["2024-01-31 13:30"]


def test_midnight_in_all_its_forms(utc_of):
    stamps = ["2024-01-31 24:00", "2024-02-01", "2024-02-01 12:00 am"]
    assert utc_of(stamps) == ["2024-01-31 23:00"] * 3


def test_date_and_time_in_two_columns(utc_of):
    assert utc_of(["31/01/2024;14:30"], header="Date;Time") == ["2024-01-31 13:30"]


def test_doubtful_date_asks_for_its_order(utc_of):
    with pytest.raises(InputError, match=r"row 2: 01/02/2024 .* --date-order"):
        utc_of(["01/02/2024 12:00"])
    assert utc_of(["01/02/2024 12:00"], date_order="dmy") == ["2024-02-01 11:00"]
    assert utc_of(["01/02/2024 12:00"], date_order="mdy") == ["2024-01-02 11:00"]


@pytest.mark.parametrize("layout", ["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"])
def test_a_log_that_runs_into_the_next_day_settles_the_order(utc_of, layout):
    stamps = pd.date_range("2024-02-01", periods=48, freq="h").strftime(layout)
    assert utc_of(stamps, "UTC")[-1] == "2024-02-02 23:00"


@pytest.mark.parametrize("step", ["5min", "1h"])
@pytest.mark.parametrize("day", ["2024-03-30", "2024-10-26"])
@pytest.mark.parametrize("direction", [1, -1])
def test_local_times_across_both_changes_of_the_clocks(utc_of, step, day, direction):
    instants = pd.date_range(f"{day} 22:00", f"{day} 23:59", freq=step, tz="UTC")
    instants = instants.union(instants + pd.Timedelta("2h")).union(instants + pd.Timedelta("4h"))
    instants = instants[::direction]
    stamps = instants.tz_convert(DUTCH).strftime("%d.%m.%Y %H:%M")
    assert utc_of(stamps) == list(instants.strftime("%Y-%m-%d %H:%M"))


def test_repeated_hour_in_a_sorted_spreadsheet(utc_of):
    found = utc_of([f"2024-10-27 02:{minute}" for minute in ("00", "00", "30", "30")])
    assert [time[11:] for time in found] == ["00:00", "01:00", "00:30", "01:30"]


def test_skipped_hour_may_hold_only_empty_rows(utc_of):
    stamps = ["2024-03-31 01:30", "2024-03-31 02:30"]
    assert pd.isna(utc_of(stamps, value="NaN")[1])
    with pytest.raises(InputError, match=r"row 3: .* does not exist .* --timezone \+01:00"):
        utc_of(stamps)
    assert utc_of(stamps, "+01:00")[1] == "2024-03-31 01:30"


@pytest.mark.parametrize(
    "stamp",
    [
        "2024-02-30 10:00",
        "2024-01-31 25:00",
        "14:30",
        "Jan 2024",
        "0024-01-31 10:00",
        "2024-01-31 10:00+99:00",
    ],
)
def test_impossible_or_partial_time(utc_of, stamp):
    with pytest.raises(InputError, match=r"row 3: .* not a date and time"):
        utc_of(["2024-01-31 09:00", stamp])


def test_times_without_an_offset_need_a_zone(utc_of):
    with pytest.raises(InputError, match=r"row 2: .* --timezone"):
        utc_of(["2024-01-31 14:30"], timezone=None)
    with pytest.raises(InputError, match=r"row 3: .* other rows have one"):
        utc_of(["2024-01-31 14:30Z", "2024-01-31 15:30"])


def test_zone_names():
    assert str(time_zone("europe/amsterdam")) == DUTCH
    with pytest.raises(InputError, match="unknown time zone 'Mars/Olympus'"):
        time_zone("Mars/Olympus")
