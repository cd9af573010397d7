"""Runs the formatters and linters on the named files, or on all. Start it with ./dev lint."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from node_tools import JAVASCRIPT, install_node_tools

ROOT = Path(__file__).resolve().parents[1]
PASSED = Path(os.environ["GEOSHARD_CACHE"]) / "clang-tidy"
PREFIX = Path(os.environ["GEOSHARD_PREFIX"])


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def succeeds(command: list[str], files: list[str]) -> bool:
    return not files or subprocess.run(command + files, check=False).returncode == 0


def own_includes(source: Path, seen: set[Path]) -> set[Path]:
    """The file and every project header that it reaches."""
    seen.add(source)
    for line in source.read_text().splitlines():
        if line.startswith('#include "'):
            for folder in (source.parent, ROOT / "src", ROOT / "include", ROOT / "tests", ROOT):
                header = folder / line.split('"')[1]
                if header.is_file() and header not in seen:
                    own_includes(header, seen)
    return seen


def compiler_flags() -> dict[Path, list[str]]:
    entries = json.loads((ROOT / "build/compile_commands.json").read_text())
    precompiled = re.compile(r" -Winvalid-pch -include \S+")
    return {
        Path(entry["file"]): shlex.split(precompiled.sub("", entry["command"]))[1:-4]
        for entry in entries
    }


def tidy(source: Path, flags: list[str], version: str) -> bool:
    """Runs clang-tidy, unless the same content has passed with the same settings."""
    digest = hashlib.sha256((version + " ".join(flags).replace(str(ROOT), "")).encode())
    for path in [ROOT / ".clang-tidy", *sorted(own_includes(source, set()))]:
        digest.update(path.read_bytes())
    mark = PASSED / digest.hexdigest()
    if mark.exists():
        return True
    command = ["clang-tidy", "--quiet", str(source), "--", *flags, f"-isystem{PREFIX}/include"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        mark.touch()
    else:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def tidy_all(sources: list[str]) -> bool:
    PASSED.mkdir(exist_ok=True)
    version = output_of("clang-tidy", "--version")
    flags = {
        path: [flag for flag in all_flags if flag != "-Werror"]
        for path, all_flags in compiler_flags().items()
    }
    # Fuzz targets and examples are not part of the default build.
    usual = flags[ROOT / "tests/support/test_main.cpp"]
    paths = [ROOT / source for source in sources]
    with ThreadPoolExecutor(int(os.environ.get("GEOSHARD_JOBS", os.cpu_count() or 1))) as pool:
        return all(list(pool.map(lambda path: tidy(path, flags.get(path, usual), version), paths)))


def check_pages(files: list[str], fix: bool) -> bool:
    if not files:
        return True
    modules = install_node_tools()
    os.environ["NODE_PATH"] = str(modules)
    prettier = [f"{modules}/.bin/prettier", "--print-width=100", "--log-level=warn"]
    if fix:
        return succeeds([*prettier, "--write"], files)
    eslint = [f"{modules}/.bin/eslint", f"--config={JAVASCRIPT}/eslint.config.cjs"]
    results = [
        succeeds([*prettier, "--check"], files),
        succeeds(eslint, [name for name in files if name.endswith(".js")]),
        succeeds([f"{modules}/.bin/tsc", "--project"], [str(JAVASCRIPT)]),
    ]
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fix", action="store_true", help="reformat instead of checking")
    parser.add_argument("paths", nargs="*", help="files or folders")
    arguments = parser.parse_args()
    listing = output_of("git", "ls-files", "-co", "--exclude-standard", "--", *arguments.paths)
    files = [name for name in listing.splitlines() if Path(name).is_file()]
    cpp = [name for name in files if name.endswith((".cpp", ".hpp"))]
    python = [name for name in files if name.endswith(".py")]
    notebooks = [name for name in files if name.endswith(".ipynb")]
    pages = [name for name in files if name.endswith((".js", ".ts", ".css"))]

    if arguments.fix:
        results = [
            succeeds(["clang-format", "-i"], cpp),
            succeeds(["ruff", "check", "--quiet", "--fix-only"], python + notebooks),
            succeeds(["ruff", "format", "--quiet"], python + notebooks),
        ]
    else:
        results = [
            succeeds(["clang-format", "--dry-run", "--Werror"], cpp),
            succeeds(["ruff", "format", "--check", "--quiet"], python + notebooks),
            succeeds(["ruff", "check", "--quiet"], python + notebooks),
            succeeds(["mypy"], [name for name in python if not name.startswith("tests/")]),
            tidy_all([name for name in cpp if name.endswith(".cpp")]),
        ]
    results.append(check_pages(pages, arguments.fix))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
