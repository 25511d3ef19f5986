"""The manual's examples. Stand-ins for ssh and sbatch start the workers here, on loopback."""

import doctest
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from conftest import ROOT, report

import queens_count


def examples(language, page="docs/python.md"):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def run_with(stand_ins, command, **environment):
    for name, text in stand_ins.items():
        Path(name).write_text(f"#!/bin/bash\n{text}\n")
        Path(name).chmod(0o755)
    with (
        open("printed", "w") as out,
        subprocess.Popen(command, stdout=out, env=os.environ | environment, start_new_session=True) as recipe,
    ):
        try:
            assert recipe.wait(timeout=300) == 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(recipe.pid, signal.SIGKILL)
    return Path("printed").read_text()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_the_sessions_are_true():
    text = "\n".join([queens_count.__doc__, *examples("pycon", "README.md"), *examples("pycon")])
    failed, tried = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, "manual", None, 0)
    )
    assert (failed, tried > 10) == (0, True)


def test_the_recipe_for_ssh():
    [recipe] = examples("sh")
    recipe = (
        recipe.replace("count(26", "count(13")
        .replace("8786", str(free_port()))
        .replace("9000", str(free_port() - 1))
    )
    Path("hosts").write_text("far\n")
    ssh = 'while [ "$1" != far ]; do shift; done; shift; exec bash -c "$*"'
    assert run_with({"ssh": ssh}, ["bash", "-ec", recipe]) == "73712\n"
    assert report("status q26.ckpt")["results"][0]["host"] == "far"


def test_the_recipe_for_a_batch_queue():
    [recipe] = examples("python")
    recipe = recipe.replace("count(26", "count(13").replace("=32", "=2").replace("_jobs=8", "_jobs=1")
    slurm = {
        "sbatch": 'bash -c "$(sed "s|^/|exec /|" "$1")" >/dev/null 2>&1 & echo Submitted batch job $!',
        "scancel": 'kill "$@"',
    }
    printed = run_with(
        slurm,
        [sys.executable, "-c", recipe],
        DASK_JOBQUEUE__SLURM__SCHEDULER_OPTIONS='{"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}',
        DASK_JOBQUEUE__SLURM__WORKER_EXTRA_ARGS='["--host", "127.0.0.1"]',
    )
    assert printed == "73712\n"
