"""`go test`."""

import posixpath
from collections.abc import Iterator, Sequence

from codedossier.languages.runner import Arguments, Folder, Runner, TestFile


def _go_test(_: Folder, files: Sequence[TestFile]) -> Iterator[Arguments]:
    def package(file: TestFile) -> str:
        return f"./{posixpath.dirname(file.path)}"

    def functions(file: TestFile) -> list[str]:
        return [name for name in file.tests if "." not in name and not name.startswith("Benchmark")]

    # The methods of a suite cannot be asked for without the function that runs it.
    whole = dict.fromkeys(package(file) for file in files if not functions(file))
    if named := [file for file in files if package(file) not in whole]:
        names = dict.fromkeys(name for file in named for name in functions(file))
        yield ["go", "test", "-run", f"^({'|'.join(names)})$", *dict.fromkeys(map(package, named))]
    if whole:
        yield ["go", "test", *whole]


RUNNERS = (
    Runner("go test", lambda folder: folder.has("go.mod"), _go_test, lambda _: ["go", "test", "./..."], r"_test\.go$"),
)
