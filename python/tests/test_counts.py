import inspect
import io
import os
import pty
import pydoc
import re
import signal
import subprocess
import sys
import termios
import threading
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import need, program, records, until, with_wrong_subtotal

import queens_count as queens
from queens_count import _progress


@pytest.mark.parametrize("method", ["auto", "parity", "shapes", "backtrack", "naive"])
def test_every_method_gives_an_int(method):
    total = queens.count(10, method=method, threads=2)
    assert (type(total), total) == (int, 724)


def test_tables_agree_with_the_list():
    listed = list(queens.solutions(8))
    assert +Counter(queens.branches(8, 2)) == Counter(solution[:2] for solution in listed)
    assert queens.squares(8) == [
        [sum(at[row] == column for at in listed) for column in range(8)] for row in range(8)
    ]


@pytest.mark.parametrize(
    ("n", "options", "cause"),
    [
        (33, {}, "N runs from 0 to 32"),
        (-1, {}, "negative"),
        (2**70, {}, "too large"),
        (8, {"method": "fast"}, "none of: auto"),
        (8, {"threads": 0}, "threads run from 1"),
        (8, {"device": "tpu"}, "tpu"),
        (20, {"memory": 1}, "needs at least"),
        (8, {"variant": "toroidal", "method": "parity"}, "no parity method"),
        (8, {"symmetric": "third"}, "none of: half"),
        (8, {"twice": True}, "on an executor"),
    ],
)
def test_bad_input_is_a_value_error(n, options, cause):
    with pytest.raises(ValueError, match=cause):
        queens.count(n, **options)


def test_no_keyword_is_ignored():
    for call in (queens.count, queens.estimate, queens.solve, queens.solutions, queens.trace):
        with pytest.raises(
            TypeError, match=f"^{call.__name__}.. got an unexpected keyword argument 'thread'"
        ):
            call(8, thread=1)
    with pytest.raises(TypeError, match="executor"):
        queens.estimate(8, executor=None)


@pytest.mark.parametrize(
    ("function", "kind"),
    [
        *[
            (count, queens.RunOptions)
            for count in (queens.count, queens.count_unique, queens.branches, queens.squares)
        ],
        (queens.estimate, queens.CountOptions),
        *[(search, queens.Position) for search in (queens.solve, queens.solutions, queens.trace)],
    ],
)
def test_help_shows_and_explains_every_keyword(function, kind):
    parameters = inspect.signature(function).parameters
    assert {name: parameters[name].annotation for name in kind.__annotations__} == kind.__annotations__
    for documented in (function, kind):
        shown = pydoc.render_doc(documented)
        assert all(re.search(rf"   {name}: [A-Z].* ", shown) for name in kind.__annotations__)


def test_a_path_is_resolved_once_at_the_call(monkeypatch, tmp_path):
    class MovingPool(ThreadPoolExecutor):
        def submit(self, *arguments):
            os.chdir(tmp_path / "figures")
            return super().submit(*arguments)

    Path("figures").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    with MovingPool(1) as pool:
        queens.count(12, executor=pool, checkpoint="c")
    queens.count(12, checkpoint="~/runs/c")
    assert queens.merge(tmp_path / "c", "~/runs/c", output="~/all") == 14_200
    assert (os.listdir(), sorted(os.listdir(tmp_path / "home"))) == ([], ["all", "runs"])


def test_a_count_of_years_is_warned_of_before_it_starts():
    with warnings.catch_warnings(action="error"), pytest.raises(RuntimeWarning, match="would take roughly"):
        queens.count(29, method="backtrack")


class WithoutIsatty:
    def write(self, text):
        return len(text)


def closed_stream():
    with io.StringIO() as stream:
        return stream


@pytest.mark.parametrize(
    "stderr", [None, WithoutIsatty(), closed_stream()], ids=lambda stream: type(stream).__name__
)
@pytest.mark.parametrize("progress", [None, True])
def test_a_count_needs_no_stderr(monkeypatch, stderr, progress):
    monkeypatch.setattr(_progress, "DELAY_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stderr)
        assert queens.count(7, progress=progress) == 40


def test_a_count_leaves_the_start_method_open():
    code = """if True:
        import multiprocessing, queens_count, sys
        queens_count.count(7, progress=False), queens_count.count(7, progress=True)
        multiprocessing.set_start_method("spawn")
        sys.stderr.close()
        queens_count.count(6, variant="toroidal")
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_estimate_is_of_what_is_left():
    whole = queens.estimate(16, budget=0.05, threads=1, checkpoint="c")
    assert 0 <= whole.likely_range[0] < whole.core_seconds < whole.likely_range[1]
    queens.count(16, checkpoint=Path("c"))
    assert queens.estimate(16, budget=0.05, checkpoint="c").core_seconds == 0


def test_merge_adds_the_programs_shards():
    for index in range(2):
        program(f"count 14 --branches 1 --shard {index}/2 --checkpoint {index}")
    with pytest.raises(queens.IncompleteError, match="% is done"):
        queens.merge("0", output="all")
    assert queens.merge(["0"], Path("1")) == 365_596
    assert queens.branches(14, checkpoint="all") == queens.branches(14)
    with pytest.raises(FileNotFoundError, match="absent"):
        queens.merge("absent")


def test_a_result_that_differs_from_the_published_one_raises():
    queens.count(12, checkpoint="c")
    Path("c").write_text(with_wrong_subtotal(Path("c").read_text()))
    for call in (lambda: queens.count(12, checkpoint="c"), lambda: queens.merge("c")):
        with pytest.raises(queens.MismatchError, match=r"14208.*14200"):
            call()


def test_a_damaged_line_is_a_warning():
    queens.count(12, checkpoint="c")
    Path("c").write_text(Path("c").read_text() + "1 2 3\n")
    with pytest.warns(RuntimeWarning, match="damaged"):
        assert queens.count(12, checkpoint="c") == 14_200


def test_the_command_starts_itself_again_for_a_device():
    need("0")
    Path("queens_count.py").write_text("raise SystemExit(9)")
    assert program("count 8 --device 0 -q") == "92\n"


@pytest.mark.parametrize("device", ["cpu", "0"])
def test_ctrl_c_saves_while_another_thread_runs(device):
    need(device)
    code = f"""if True:
        import os, signal, threading, time, pathlib, queens_count
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def interrupt():
            while not os.path.exists("c") or len(pathlib.Path("c").read_text().splitlines()) < 3:
                time.sleep(0.005)
            os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=interrupt).start()
        try:
            queens_count.count(20, method="shapes", checkpoint="c", device="{device}")
        except KeyboardInterrupt:
            print("stopped")
    """
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert (ended.stdout, ended.stderr) == ("stopped\n", "")
    assert records("c") and "stalled" in program("status c")


def test_a_terminal_gets_a_bar():
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    code = "import queens_count; queens_count.count(23, threads=1)"
    shown = bytearray()

    def read():
        with suppress(OSError):
            while True:
                shown.extend(os.read(ours, 1024))

    with subprocess.Popen([sys.executable, "-c", code], stderr=theirs) as counting:
        os.close(theirs)
        threading.Thread(target=read, daemon=True).start()
        try:
            until(lambda: b"N = 23: " in shown and b" left" in shown)
        finally:
            counting.kill()


def test_a_notebook_gets_a_bar_and_a_pipe_does_not(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "DELAY_SECONDS", 0)
    queens.count(14)
    assert capsys.readouterr().err == ""
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    queens.count(14)
    assert "N = 14: " in capsys.readouterr().err


def test_the_command_has_the_programs_statuses_and_signals():
    assert program("--version") == f"queens {queens.__version__}\n"
    program("count 99", status=2)
    line = "count 20 --method backtrack --checkpoint c"
    with subprocess.Popen(["queens", *line.split()], stderr=subprocess.PIPE, text=True) as counting:
        until(lambda: records("c"))
        counting.send_signal(signal.SIGTERM)
        assert f"run again: queens {line}\n" in counting.stderr.read()
    assert counting.returncode == 3
    subprocess.run("queens count 13 --checkpoint d --progress always 2>&- >&-", shell=True, check=True)
    assert "N = 13" not in Path("d").read_text()
