"""RSpec and minitest."""

from collections.abc import Iterator, Sequence

from codedossier.languages.runner import Arguments, Folder, Runner, TestFile, as_argument, by_paths

_MINITEST_PATHS = r"_test\.rb$|(^|/)test_[^/]*\.rb$"
# Ruby runs only the first file that it is given.
_LOAD_EACH = "ARGV.shift(ARGV.size).each { |path| require File.expand_path(path) }"


def _is_project(folder: Folder) -> bool:
    return not folder.path or folder.has("Gemfile")


def _bundled(folder: Folder, program: str) -> Arguments:
    return ["bundle", "exec", program] if folder.has("Gemfile") else [program]


def _minitest(folder: Folder, files: Sequence[TestFile]) -> Iterator[Arguments]:
    yield [*_bundled(folder, "ruby"), "-Ilib", "-Itest", "-e", _LOAD_EACH, *(as_argument(file.path) for file in files)]


RUNNERS = (
    by_paths("RSpec", _is_project, lambda folder: _bundled(folder, "rspec"), r"_spec\.rb$", r"\A(?!(?s:.*)minitest)"),
    by_paths("Rails", lambda folder: folder.has("bin/rails"), lambda _: ["bin/rails", "test"], _MINITEST_PATHS),
    Runner("minitest", _is_project, _minitest, paths=rf"{_MINITEST_PATHS}|_spec\.rb$"),
)
