"""cargo."""

import re
from collections.abc import Iterator, Sequence

from codedossier.languages.runner import Arguments, Folder, Runner, TestFile

_TARGET = re.compile(r"tests/([^/]+)(?:/main)?\.rs")
_MODULE = re.compile(r"src/(?!bin/|(?:lib|main)\.rs)(.*?)(?:/mod)?\.rs")


def _cargo(folder: Folder, files: Sequence[TestFile]) -> Iterator[Arguments]:
    """A filter matches any part of a test's full name, which starts with its module."""
    targets, filters = [], []
    for file in files:
        if (target := _TARGET.fullmatch(file.path)) and not folder.says(r"\[\[test\]\]|autotests", "Cargo.toml"):
            targets.append(f"--test={target[1]}")
        elif (module := _MODULE.fullmatch(file.path)) and module[1].replace("/", "").isidentifier():
            filters.append(f"{module[1].replace('/', '::')}::")
        else:
            filters += (name.rpartition(".")[2] for name in file.tests)
    if filters:
        yield ["cargo", "test", "--", *filters]
    if targets:
        yield ["cargo", "test", *targets]


RUNNERS = (Runner("cargo", lambda folder: folder.has("Cargo.toml"), _cargo, lambda _: ["cargo", "test"]),)
