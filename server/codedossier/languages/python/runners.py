"""pytest and Django's runner."""

from collections.abc import Iterator, Sequence

from codedossier.languages.runner import Arguments, Folder, Runner, TestFile, by_paths

_CONFIGURATION = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini")
_DJANGO = ["python", "manage.py", "test"]


def _is_for_django(folder: Folder) -> bool:
    uses_pytest = folder.has("pytest.ini", "conftest.py") or folder.says(r"\[(tool.)?pytest", *_CONFIGURATION)
    return folder.has("manage.py") and folder.says("django", "manage.py") and not uses_pytest


def _django(_: Folder, files: Sequence[TestFile]) -> Iterator[Arguments]:
    labels = [file.path.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for file in files]
    yield [*_DJANGO, *(["--"] if any(label.startswith("-") for label in labels) else []), *labels]


RUNNERS = (
    Runner("Django", _is_for_django, _django, lambda _: _DJANGO, paths=r"(^|/)test[^/]*\.py$|_tests?\.py$"),
    by_paths(
        "pytest",
        lambda folder: not folder.path or folder.has(*_CONFIGURATION, "setup.py", "manage.py"),
        lambda _: ["python", "-m", "pytest"],
        paths=r"(?<!conftest)\.py$",
    ),
)
