"""Lists the functions whose history starts at a commit before which their file already had a function of that name.

Such a birth is either a lost past or a true namesake, such as a new overload. Those are told apart by counting: where
the commit left no more functions of the name than it found, none of them can be new.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from codedossier.git.objects import Objects
from codedossier.indexing.past import past_build
from codedossier.indexing.snapshot import take_snapshot
from codedossier.model import CALLABLE_KINDS, symbol_id
from codedossier.store.history.reading import symbol_histories
from codedossier.store.symbols import symbols_by_key
from codedossier.syntax.extract import outline
from codedossier.syntax.source import MAX_FILE_BYTES, decode


class Birth(NamedTuple):
    symbol: str
    sha: str
    path: str
    # How many functions of its name the file had before the commit, and after it.
    before: int
    after: int


def births(db: Connection, clone: Path) -> Iterator[Birth]:
    histories = dict(symbol_histories(db))
    with closing(Objects(clone)) as objects:

        @lru_cache(1000)
        def names_in(commit: str, path: str) -> Counter[str]:
            text = decode(objects.read(f"{commit}:{path}", MAX_FILE_BYTES) or b"", "utf-8")
            return Counter(each.name for each in outline(path, text) if each.kind in CALLABLE_KINDS)

        for key, symbol in sorted(symbols_by_key(db, histories).items(), key=lambda item: item[1].path):
            changes = histories[key].changes
            # The name that a renamed function was born with is not known here.
            if symbol.kind not in CALLABLE_KINDS or not changes or any(each.kind == "renamed" for each in changes):
                continue
            if changes[-1].kind == "added":
                sha, path = changes[-1].commit.sha, changes[-1].path
                before, after = (names_in(commit, path)[symbol.name] for commit in (f"{sha}^", sha))
                yield Birth(symbol_id(symbol.path, symbol.local_id), sha, path, before, after)


def report(name: str, found: list[Birth], is_verbose: bool) -> None:
    beside = [birth for birth in found if birth.before]
    doubtful = [birth for birth in beside if birth.after <= birth.before]
    print(f"{name}: {len(found):,} births, {len(beside):,} beside a namesake, {len(doubtful):,} in the place of one")
    for birth in beside if is_verbose else doubtful:
        print(f"  {birth.symbol}  {birth.sha[:10]}:{birth.path}  {birth.before} before, {birth.after} after")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, help="full clones; they are only read")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the births beside a namesake too")
    options = parser.parse_args()
    for clone in map(Path.resolve, options.clones):
        head = Objects(clone).output("rev_parse", "HEAD")[0].decode().strip()
        with past_build(clone, head) as build, take_snapshot(build) as index:
            db = index.db
            report(clone.name, list(births(db, clone)), options.verbose)


if __name__ == "__main__":
    main()
