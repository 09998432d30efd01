"""PHPUnit and Pest."""

from collections.abc import Iterator, Sequence

from codedossier.languages.php.composer import MANIFEST
from codedossier.languages.runner import Arguments, Folder, Runner, TestFile, as_argument, by_paths

_PHPUNIT = "vendor/bin/phpunit"


def _phpunit_files(folder: Folder, files: Sequence[TestFile]) -> Iterator[Arguments]:
    """Before version 10 it takes one path, and passes over any others."""
    return ([_PHPUNIT, as_argument(file.path)] for file in files)


RUNNERS = (
    by_paths("Pest", lambda folder: folder.says('"pestphp/pest"\\s*:\\s*"', MANIFEST), lambda _: ["vendor/bin/pest"]),
    Runner(
        "PHPUnit",
        lambda folder: folder.has("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"),
        _phpunit_files,
        lambda _: [_PHPUNIT],
    ),
)
