"""The runners that a `package.json` may name."""

import re
from collections.abc import Callable, Iterator, Sequence

from codedossier.languages.runner import Arguments, Folder, Runner, TestFile, as_argument, by_paths

_TEST_SCRIPT = re.compile(r'"test"\s*:\s*"([^"]*)"')
# One that starts Jest and nothing else, so that it can be handed more arguments.
_PLAIN_JEST = re.compile(r"(?!.*(--coverage|[&|;])).*\b(jest|react-scripts test)\b.*")
_MOCHA_SET_UP = re.compile(r"(?<!\S)(--require|-r|--ui|--timeout|--config)[ =](\S+)|(?<!\S)(--exit)\b")


def _depends_on(*packages: str) -> Callable[[Folder], bool]:
    return lambda folder: folder.says(rf'"({"|".join(packages)})"\s*:', "package.json")


def _installed(*arguments: str) -> Callable[[Folder], Arguments]:
    """Left to itself, npx would download a program that is missing."""
    return lambda _: ["npx", "--no-install", *arguments]


def _test_script(folder: Folder) -> str:
    found = _TEST_SCRIPT.search(folder.text("package.json"))
    return found[1] if found else ""


def _jest(folder: Folder) -> Arguments:
    """The project's script has the variables and the options that its tests need."""
    is_plain = _PLAIN_JEST.fullmatch(_test_script(folder))
    return ["npm", "test", "--", "--watchAll=false"] if is_plain else _installed("jest")(folder)


def _jest_files(folder: Folder, files: Sequence[TestFile]) -> Iterator[Arguments]:
    # Otherwise each path is a regular expression.
    yield [*_jest(folder), "--runTestsByPath", *(as_argument(file.path) for file in files)]


def _mocha_files(folder: Folder, files: Sequence[TestFile]) -> Iterator[Arguments]:
    """The project's script names the folders to run, so only its options are taken."""
    options = [word for found in _MOCHA_SET_UP.findall(_test_script(folder)) for word in found if word]
    yield [*_installed("mocha")(folder), *options, *(as_argument(file.path) for file in files)]


def _cypress_files(folder: Folder, files: Sequence[TestFile]) -> Iterator[Arguments]:
    yield _installed("cypress", "run", f"--spec={','.join(file.path for file in files)}")(folder)


RUNNERS = (
    by_paths("Playwright", _depends_on("@playwright/test"), _installed("playwright", "test"), text=r"@playwright/test"),
    Runner("Cypress", _depends_on("cypress"), _cypress_files, _installed("cypress", "run"), r"\.cy\.\w+$|cypress/"),
    by_paths(
        "node --test", lambda each: each.has("package.json"), lambda _: ["node", "--test"], text=r"[\"']node:test"
    ),
    by_paths("Vitest", _depends_on("vitest"), _installed("vitest", "run")),
    Runner("Jest", _depends_on("jest", "react-scripts"), _jest_files, _jest),
    Runner("Mocha", _depends_on("mocha"), _mocha_files, lambda _: ["npm", "test"]),
)
