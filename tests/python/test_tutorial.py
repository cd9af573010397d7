"""The tutorial's two ways lead to the figures that it states."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from support.program import BINARY, ROOT, optional_module, require_feature

TUTORIAL = (ROOT / "docs/tutorial.md").read_text()


def blocks_in(language):
    return re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL)


def test_the_command_line_and_python_agree(shared):
    require_feature("gdal")
    require_feature("maps")
    pandas = optional_module("pandas")
    shutil.copy(shared / "data/positions/NYHarbor_2020_06_30_first_hour.csv", "harbor.csv")
    _download, *commands = blocks_in("sh")
    path = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-ec", "".join(commands)], env=os.environ | path, check=True)
    crossings = pandas.read_csv("crossings.csv")
    assert f"there are {len(pandas.read_csv('terminals.csv'))}." in TUTORIAL
    assert f"the {crossings['legs'].sum()} passages" in TUTORIAL

    Path("ferries.html").unlink()
    names = {}
    exec("".join(blocks_in("python")), names)
    theirs = names["crossings"][crossings.columns].astype(float)
    names.clear()
    pandas.testing.assert_frame_equal(theirs, crossings.astype(float), atol=1e-3)
    assert Path("ferries.html").stat().st_size > 100_000
