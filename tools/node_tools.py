"""Installs the JavaScript checkers of tools/javascript into the cache, and prints their folder."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

JAVASCRIPT = Path(__file__).resolve().parent / "javascript"


def install_node_tools() -> Path:
    """The folder of the JavaScript checkers, of which each lock file has its own."""
    lock = hashlib.sha256((JAVASCRIPT / "package-lock.json").read_bytes()).hexdigest()
    folder = Path(os.environ["GEOSHARD_CACHE"]) / f"node-{lock[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    # Browser tests that run side by side all ask for it.
    with open(folder / "installing", "w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        if not (folder / "node_modules/.package-lock.json").exists():
            shutil.copytree(JAVASCRIPT, folder, dirs_exist_ok=True)
            subprocess.run(["npm", "ci", "--silent", "--ignore-scripts"], cwd=folder, check=True)
    return folder / "node_modules"


if __name__ == "__main__":
    print(install_node_tools())
