"""Makes a tenth of a folder of repositories, to show how time and memory grow with the input.

    .venv/bin/python bench/tenth.py ~/src/corpus ~/src/tenth

It keeps the files whose names hash to one of ten values, and the commits that changed those. So the languages, the
share of tests and the age of the code stay the same, and a file that moves keeps its past.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from workload import clone

KEEP = "import zlib; return filename if zlib.crc32(filename.rpartition(b'/')[2]) % 10 == 0 else None"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path, help="a new folder")
    options = parser.parse_args()
    for repository in clone(options.source.resolve(), options.target.resolve()):
        rewrite = ["--force", "--quiet", "--refs", "bench", "--preserve-commit-hashes", "--filename-callback", KEEP]
        subprocess.run([sys.executable, "-m", "git_filter_repo", *rewrite], cwd=repository, check=True)


if __name__ == "__main__":
    main()
