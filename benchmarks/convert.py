"""Time and memory of `weather convert` on one year and on ten years of five-minute data.

    python benchmarks/convert.py

The baseline is the least that pandas needs: reading clean text and taking hourly means.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ZONE = "Europe/Amsterdam"
# A child's peak memory starts from its parent's, so the parent leaves even the writing to one.
WRITE_LOG = f"""
import sys, numpy as np, pandas as pd
times = pd.date_range("2011-01-01", periods=int(sys.argv[2]) * 365 * 288, freq="5min", tz="{ZONE}")
names = "AbsHumOut Iglob PARout Pyrgeo RadSum Rain Rhout Tout Winddir Windsp".split()
values = np.random.default_rng(0).uniform(0, 30, (len(times), len(names))).round(6)
log = pd.DataFrame(values, times.tz_localize(None).rename("time"), names)
log.to_csv(sys.argv[1], sep=";", decimal=",")
"""
BASELINE = """
import sys, pandas as pd
log = pd.read_csv(sys.argv[1], sep=";", decimal=",", index_col="time", parse_dates=True)
log.resample("h").mean().to_csv(sys.argv[2])
"""


def cost(*arguments):
    """CPU seconds and peak megabytes of one Python process."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stderr=subprocess.PIPE)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(process.stderr.read().decode())
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    print("years  file MB  CPU s  peak MB  times plain pandas")
    with tempfile.TemporaryDirectory() as folder:
        log, output = Path(folder, "log.csv"), Path(folder, "hours.csv")
        for years in (1, 10):
            cost("-c", WRITE_LOG, log, years)
            seconds, peak_mb = cost(
                "-m", "growtwin", "weather", "convert", log, "--timezone", ZONE, "-o", output
            )
            baseline_s, _ = cost("-c", BASELINE, log, output)
            size_mb = log.stat().st_size / 1e6
            ratio = seconds / baseline_s
            print(f"{years:5} {size_mb:8.0f} {seconds:6.1f} {peak_mb:8.0f} {ratio:19.1f}")


if __name__ == "__main__":
    main()
