import re
import subprocess
import sys
from pathlib import Path


def output_of(example):
    path = Path(__file__).parents[3] / "examples" / example
    done = subprocess.run([sys.executable, path], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_writer_and_reviewer_are_stopped_early_and_keep_their_work():
    output = output_of("writer_reviewer.py")
    assert "writer -> reviewer -> writer" in output
    assert "Kept draft: Bread worth waking up for.\nKept review: Make it punchier." in output
    assert int(re.search(r"billed (\d+) calls", output)[1]) <= 10


def test_the_supervisor_is_stopped_when_it_circles_and_when_it_gives_up():
    circles, gives_up = re.findall(r"stopped for '(\w+)' after (\d+) calls", output_of("supervisor.py"))
    assert (circles[0], gives_up) == ("loop", ("goal", "2"))
    assert int(circles[1]) <= 10
