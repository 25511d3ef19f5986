import dataclasses
import itertools
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import loky
import pytest
from conftest import need, program, records, report, seal, until, with_wrong_subtotal

import queens_count as queens
from queens_count import _batches, _dispatch, _patience, _worker

Q18 = 666_090_624


@pytest.fixture(autouse=True)
def many_short_batches(monkeypatch):
    monkeypatch.setattr(_batches, "SHORTEST", 0.001)
    monkeypatch.setattr(_patience, "PATIENCE_SECONDS", 0.5)


class Meddler(Executor):
    """Gives `run` each batch's number, job and call, at once and on the caller's thread."""

    def __init__(self, run):
        self.run, self.numbers = run, itertools.count()

    def submit(self, function, /, *arguments):
        future = Future()
        try:
            job, *rest = arguments or [None]
            future.set_result(job and self.run(next(self.numbers), job, lambda job: function(job, *rest)))
        except Exception as error:
            future.set_exception(error)
        return future


@pytest.mark.parametrize("pool_of", [ProcessPoolExecutor, loky.ProcessPoolExecutor])
def test_every_kind_of_count_on_a_pool_of_processes(pool_of):
    with pool_of(2) as pool:
        assert queens.count(17, executor=pool, method="shapes") == 95_815_104
        assert queens.count_unique(13, executor=pool) == 9233
        assert queens.count(0, executor=pool) == 1
        assert (
            queens.count(22, executor=pool, symmetric="half", checkpoint="half")
            == queens.merge("half")
            == 1_250_692
        )
        assert queens.count(37, executor=pool, symmetric="quarter") == 8_650_752
        assert queens.count(13, executor=pool, variant="toroidal") == 4524
        assert queens.branches(14, executor=pool, blocked=["c3"]) == queens.branches(14, blocked=["c3"])
        assert queens.squares(14, executor=pool) == queens.squares(14)
        with pytest.raises(ValueError, match="naive method keeps no checkpoint"):
            queens.count(8, executor=pool, method="naive")


def test_either_side_resumes_what_the_other_began():
    program("count 16 --method backtrack --shard 0/2 --checkpoint half")
    program("merge half --output c", status=3)
    with ThreadPoolExecutor(2) as pool:
        assert queens.count(16, executor=pool, checkpoint="c") == 14_772_512
    merged = report("merge c")["results"][0]
    assert (merged["method"], len(records("c"))) == ("backtrack", merged["units"])
    Path("c").write_text("".join(Path("c").read_text().splitlines(keepends=True)[:-9]))
    assert program("count 16 --checkpoint c -q") == "14772512\n"
    assert report("audit c --sample 2")["passed"]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_caller_keeps_its_records_and_frees_its_file(stop):
    code = """if True:
        import concurrent.futures, queens_count, signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pool = concurrent.futures.ProcessPoolExecutor(1)
        queens_count.count(19, method="backtrack", checkpoint="c", executor=pool)
    """
    with subprocess.Popen(
        [sys.executable, "-c", code], start_new_session=True, stderr=subprocess.DEVNULL
    ) as caller:
        try:
            until(lambda: records("c"))
            caller.send_signal(stop)
            assert caller.wait() == -stop
            saved = records("c")[:-1]
            program("count 19 --checkpoint c --time-limit 0.01s", status=3)
            assert records("c")[: len(saved)] == saved
        finally:
            with suppress(ProcessLookupError):
                os.killpg(caller.pid, signal.SIGKILL)


def test_a_unit_that_comes_back_twice_counts_once():
    def twice_over(_, job, call):
        first, second = call(job), call(dataclasses.replace(job, token="another run"))
        return dataclasses.replace(first, records=first.records * 2 + second.records)

    assert queens.count(14, executor=Meddler(twice_over), checkpoint="c") == 365_596
    assert len(records("c")) == 2 * report("merge c")["results"][0]["units"]


def test_a_unit_with_two_values_is_an_error():
    def lie(_, job, call):
        outcome = call(job)
        return dataclasses.replace(outcome, records=outcome.records + with_wrong_subtotal(outcome.records))

    with pytest.raises(queens.MismatchError, match="records conflict"):
        queens.count(14, executor=Meddler(lie), checkpoint="c")
    assert report("status c", status=1)["conflicting_units"]


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"), [("format=3", "format=9", "format 9"), ("units=", "units=1", "units")]
)
def test_a_worker_of_another_release_is_refused_by_name(monkeypatch, ours, theirs, cause):
    monkeypatch.setenv("QUEENS_HOST", "stale")

    def one_in(every):
        def run(number, job, call):
            header = seal(job.header.rsplit(" ", 1)[0].replace(ours, theirs))
            return call(dataclasses.replace(job, header=header) if number % every == 0 else job)

        return Meddler(run)

    named = f"the worker on stale, with queens {queens.__version__}, is refused: .*{cause}"
    with pytest.warns(RuntimeWarning, match=named):
        assert queens.count(14, executor=one_in(2)) == 365_596
    with pytest.warns(RuntimeWarning), pytest.raises(ValueError, match=named):
        queens.count(14, executor=one_in(1))


def test_a_batch_that_the_executor_loses_is_sent_again_until_nothing_is_counted():
    def failing(when):
        def run(number, job, call):
            if when(number):
                raise OSError("the rack is on fire")
            return call(job)

        return Meddler(run)

    with pytest.warns(RuntimeWarning, match="on fire") as warned:
        assert queens.count(14, executor=failing(lambda number: number % 2), in_flight=1) == 365_596
    assert len(warned) == 1
    with pytest.warns(RuntimeWarning), pytest.raises(RuntimeError, match=r"no batch was counted .*on fire"):
        queens.count(16, executor=failing(lambda number: number > 0), checkpoint="c")
    assert records("c")
    assert queens.count(16, checkpoint="c") == 14_772_512


def test_twice_needs_and_uses_another_host(monkeypatch):
    def on(*hosts):
        def run(number, job, call):
            monkeypatch.setenv("QUEENS_HOST", hosts[number % len(hosts)])
            return call(dataclasses.replace(job, token=os.environ["QUEENS_HOST"]))

        return Meddler(run)

    options = {"method": "backtrack", "twice": True}
    with pytest.raises(ValueError, match="another host than a"):
        queens.count(15, executor=on("a"), checkpoint="c", **options)
    assert report("merge c")["results"][0]["share_counted_twice"] == 0
    for name in "cd":
        assert queens.count(15, executor=on("a", "a", "b"), checkpoint=name, **options) == 2_279_184
        merged = report(f"merge {name}")["results"][0]
        assert (merged["share_counted_apart"], len(records(name))) == (1, 2 * merged["units"])


def test_a_large_board_has_few_batches_in_flight_with_whole_bundles(monkeypatch):
    class Unstaffed(Executor):
        def submit(self, function, /, *arguments):
            submitted.append((Future(), arguments))
            return submitted[-1][0]

    def interrupt(_, done):
        if next(ticks) == 2:
            raise KeyboardInterrupt

    submitted, ticks = [], itertools.count()
    monkeypatch.setattr(_dispatch.Progress, "show", interrupt)
    with pytest.raises(KeyboardInterrupt):
        queens.count(26, method="parity", executor=Unstaffed())
    assert len(submitted) == 1 + 64
    until(lambda: all(future.cancelled() for future, _ in submitted))
    # The longest bundles have all 14 blocks of the 1,716 sets of columns.
    units = submitted[1][1][1].units
    assert units == list(range(units[0], units[0] + 14))


def test_a_batch_takes_one_thread_and_an_idle_worker_lets_go(monkeypatch):
    monkeypatch.setattr(_worker, "IDLE_SECONDS", 0.01)
    monkeypatch.setattr(_worker, "_idle", {})
    with ThreadPoolExecutor(1) as pool:
        for threads, options in [(1, {}), (3, {"threads": 3})]:
            with pytest.warns(RuntimeWarning), pytest.raises(ValueError, match=f"with {threads} thread"):
                queens.count(18, executor=pool, memory=1, **options)
        assert queens.count(18, executor=pool) == Q18
    until(lambda: not _worker._idle)


def test_a_slow_batch_on_a_good_worker_outlasts_the_patience():
    class OneSlowWorker(Meddler):
        """Has the first batch for three times the patience, and fails all others until that is done."""

        def submit(self, function, /, *arguments):
            if not arguments or slow.done():
                return super().submit(function, *arguments)
            if not taken:
                taken.append(threading.Timer(1.5, lambda: slow.set_result(function(*arguments))))
                taken[0].start()
                return slow
            failed = Future()
            failed.set_exception(OSError("not now"))
            return failed

    slow, taken = Future(), []
    with pytest.warns(RuntimeWarning, match="not now"):
        assert queens.count(15, executor=OneSlowWorker(lambda _, job, call: call(job))) == 2_279_184


@pytest.mark.parametrize("first_miscount", [0, 2])
def test_a_host_that_miscounts_is_never_believed(monkeypatch, first_miscount):
    def run(number, job, call):
        monkeypatch.setenv("QUEENS_HOST", ["bad", "good"][number % 2])
        outcome = call(dataclasses.replace(job, token=os.environ["QUEENS_HOST"]))
        miscount = _worker.Setback(_worker.Reason.MISCOUNTED, "bad counts wrongly")
        return (
            dataclasses.replace(outcome, records="", setback=miscount)
            if number == first_miscount
            else outcome
        )

    def count():
        return queens.count(15, method="backtrack", executor=Meddler(run), checkpoint="c")

    if first_miscount:
        with pytest.raises(queens.MismatchError, match="in doubt"):
            count()
    else:
        with pytest.warns(RuntimeWarning, match="bad counts wrongly"):
            assert count() == 2_279_184
        assert {run["host"] for run in report("status c")["results"][0]["runs"]} == {"good"}


def name_the_host():
    os.environ["QUEENS_HOST"] = f"host-{os.getpid()}"


def test_twice_on_a_pool_that_spawns(monkeypatch):
    # Such a pool starts its second process only once the first is busy. The count has just one batch.
    monkeypatch.undo()
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), name_the_host) as pool:
        assert queens.count(13, executor=pool, twice=True) == 73_712


@pytest.mark.parametrize("pool", ["ProcessPoolExecutor", "ThreadPoolExecutor"])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_ctrl_c_stops_the_batches_that_are_running(pool, send, tmp_path):
    # Each batch of this count takes days, so the pool closes only if they are stopped.
    code = f"""if True:
        import concurrent.futures, queens_count, signal
        from queens_count import _worker
        signal.signal(signal.SIGINT, signal.default_int_handler)
        _worker._Watcher.show = lambda *arguments: open("counting", "w").close()
        with concurrent.futures.{pool}(1) as pool:
            queens_count.count(28, method="backtrack", executor=pool)
    """
    with subprocess.Popen(
        [sys.executable, "-c", code],
        start_new_session=True,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"TMPDIR": str(tmp_path)},
    ) as caller:
        try:
            until(Path("counting").exists)
            send(caller.pid, signal.SIGINT)
            assert caller.wait(timeout=120) == -signal.SIGINT
            assert os.listdir() == ["counting"]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(caller.pid, signal.SIGKILL)


def test_a_worker_that_was_forked_after_a_device_was_used_is_refused_at_once():
    need("0")
    code = """if True:
        import concurrent.futures, multiprocessing, queens_count
        queens_count._patience.PATIENCE_SECONDS = 1e9
        def count_on(start):
            with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context(start)) as pool:
                print(queens_count.count(8, executor=pool), queens_count.count(8, executor=pool, device=0))
        queens_count.count(8, device=0)
        count_on("spawn")
        count_on("fork")
    """
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert ended.stdout == "92 92\n"
    assert re.search(r'ValueError: .*was forked.*get_context\("spawn"\)', ended.stderr), ended.stderr


def test_a_pool_whose_worker_dies_in_a_long_batch_lets_the_program_end():
    code = """if True:
        import concurrent.futures, os, queens_count, signal, threading
        queens_count._link.PROBE_SECONDS = 0.01
        with concurrent.futures.ProcessPoolExecutor(2) as pool:
            threading.Timer(1.5, os.kill, (pool.submit(os.getpid).result(), signal.SIGKILL)).start()
            queens_count.count(28, method="backtrack", executor=pool)
    """
    with subprocess.Popen(
        [sys.executable, "-c", code], start_new_session=True, stderr=subprocess.PIPE, text=True
    ) as caller:
        try:
            told = caller.communicate(timeout=120)[1]
            assert "BrokenProcessPool" in told and "InvalidStateError" not in told
        finally:
            with suppress(ProcessLookupError):
                os.killpg(caller.pid, signal.SIGKILL)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_slow_failure_is_not_repeated_for_each_queued_batch(monkeypatch):
    def time_out(job, thread):
        attempts.append(thread)
        time.sleep(0.3)
        raise RuntimeError("the driver timed out")

    attempts = []
    monkeypatch.setattr(_worker, "_take_worker", time_out)
    with ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="the driver timed out"):
        queens.count(19, method="backtrack", executor=pool)
    assert len(attempts) < _dispatch.FEWEST_IN_FLIGHT / 2


def test_nothing_that_a_host_counted_after_it_miscounted_is_saved():
    def run(number, job, call):
        outcome = call(job)
        if number == 0:
            first.extend(outcome.records.splitlines())
        miscount = _worker.Setback(_worker.Reason.MISCOUNTED, "it counts wrongly")
        return dataclasses.replace(outcome, records="", setback=miscount) if number == 1 else outcome

    first = []
    with pytest.raises(queens.MismatchError, match="in doubt"):
        queens.count(15, method="backtrack", executor=Meddler(run), checkpoint="c")
    assert records("c") and set(records("c")) <= set(first)


def test_what_no_worker_could_accept_is_refused_at_the_call():
    for executor in ("dask", 4, ThreadPoolExecutor):
        with pytest.raises(TypeError, match="executor must be a concurrent"):
            queens.count(8, executor=executor)
    with pytest.raises(ValueError, match="threads must be at least 1"):
        queens.count(8, executor=Meddler(None), threads=0)
