"""Finds the program, starts it, and ends it if the call is given up."""

import contextlib
import functools
import importlib.metadata
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ._arrow_files import private_folder
from ._errors import DataError, Error, UsageError
from ._wording import Wording

SECONDS_TO_STOP = 30

# What makes a process a rank of the job that Python itself may be part of. The allocation's
# variables stay, since srun and the default memory need them, as do the user's MCA settings.
OF_A_RANK = re.compile(
    r"PMI_|(OMPI|PMIX|PRTE)_(?!MCA_|ALLOW_RUN_AS_ROOT|PREFIX|INSTALL_PREFIX)"
    r"|OMPI_MCA_(ess|orte_|initial_wdir|num_procs)|PMIX_MCA_gds"
    r"|SLURM_(STEP|PROCID|LOCALID|NODEID|GTIDS|TASK_PID|CPU_BIND|PTY_|PMIX_|SRUN_COMM)"
)


@functools.cache
def installed_program() -> str | None:
    """The wheel's own, whether or not its environment is activated."""
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files("geoshard") or ():
            if file.name == "geoshard":
                return os.path.abspath(str(file.locate()))
    return None


def find_program() -> str:
    named = os.environ.get("GEOSHARD") or installed_program() or "geoshard"
    found = shutil.which(named)
    if found is None:
        hint = "install the wheel, or set the variable GEOSHARD to the program's path"
        raise Error(f"cannot find the program {named}", hint)
    return os.path.abspath(found)


def start(
    words: Sequence[str], launcher: Sequence[str], folder: str, stdout: int
) -> subprocess.Popen[str]:
    environment = {name: text for name, text in os.environ.items() if not OF_A_RANK.match(name)}
    if launcher:
        # mpirun does not hand its environment to other hosts.
        before = [*launcher, "env", "GEOSHARD_MESSAGES=json"]
    else:
        before = []
        environment |= {"GEOSHARD_MESSAGES": "json", "GEOSHARD_ENDS_WITH_CALLER": "1"}
        environment["TMPDIR"] = folder  # Open MPI leaves its own there when it is stopped.
    try:
        return subprocess.Popen(
            [*before, find_program(), *words],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            # Or Ctrl-C would reach it twice, which mpirun takes as an order not to clean up.
            start_new_session=True,
        )
    except (FileNotFoundError, PermissionError) as error:
        message = f"cannot start {error.filename}: {error.strerror}"
        raise UsageError(message, arguments=["launcher"] if launcher else []) from None


def stop(process: subprocess.Popen[str]) -> None:
    """The ranks get time to remove their drafts, unless Ctrl-C comes again."""
    try:
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=SECONDS_TO_STOP)
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def parsed(line: str) -> dict[str, Any]:
    """srun may put a label before it. What is no JSON is the launcher's, or a notice."""
    with contextlib.suppress(ValueError):
        return dict(json.loads(line[line.index('{"type":') :]))
    return {"type": "text"}


def run(
    words: Sequence[str],
    wording: Wording,
    launcher: Sequence[str] = (),
    hear: Callable[[Mapping[str, Any]], None] = lambda _: None,
) -> str:
    """Returns what the program printed. `hear` gets each JSON line but an error."""
    error: Error | None = None
    plain_lines = []
    with (
        private_folder(None) as folder,
        tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as printed,
    ):
        with start(words, launcher, folder, printed.fileno()) as process:
            assert process.stderr is not None
            try:
                for text in process.stderr:
                    line = parsed(text)
                    if line["type"] == "text":
                        plain_lines.append(text)
                    elif line["type"] == "error":
                        error = error or wording.error(line)
                    else:
                        hear(line)
                process.wait()
            except BaseException:
                stop(process)
                raise
        if process.returncode == 0:
            printed.seek(0)
            return printed.read()
    code = process.returncode
    ending = f"was ended by signal {-code}" if code < 0 else f"ended with code {code}"
    said = wording.reword("".join(plain_lines[-40:]))
    raise error or DataError(f"{launcher[0] if launcher else 'geoshard'} {ending}\n{said}".strip())
