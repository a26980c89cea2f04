import subprocess
import sys


def test_a_worker_ends_when_its_service_dies_in_the_middle_of_a_job():
    command = [sys.executable, "-m", "growtwin_planner.worker"]
    done = subprocess.run(command, input=b"CgVoZ", capture_output=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, b"")
