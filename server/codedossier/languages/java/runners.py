"""Maven and Gradle."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from codedossier.languages.runner import Arguments, Folder, Runner, TestFile, as_argument

_LAYOUT = re.compile(r"(?:(?P<module>.*)/)?src/(?P<sources>\w+)/(?:java|kotlin)/(?P<name>.*)\.\w+")


def _class_names(file: TestFile) -> list[str]:
    """Only in Java do a file's folders say its package, and its name its class."""
    if file.path.endswith(".java") and (found := _LAYOUT.fullmatch(file.path)):
        return [found["name"].replace("/", ".")]
    classes = dict.fromkeys(test.partition(".")[0] for test in file.tests if "." in test)
    return list(classes) or [posixpath.basename(file.path).partition(".")[0]]


def _maven(folder: Folder) -> Arguments:
    return ["./mvnw" if folder.has("mvnw") else "mvn", "test"]


def _maven_classes(folder: Folder, files: Sequence[TestFile]) -> Iterator[Arguments]:
    # A module with none of the classes would fail the build.
    lenient = ["-Dsurefire.failIfNoSpecifiedTests=false"] if folder.says("<module>", "pom.xml") else []
    yield [*_maven(folder), f"-Dtest={','.join(name for file in files for name in _class_names(file))}", *lenient]


def _gradle(folder: Folder) -> str:
    return "./gradlew" if folder.has("gradlew") else "gradle"


def _gradle_classes(folder: Folder, files: Sequence[TestFile]) -> Iterator[Arguments]:
    """A task fails unless it has one of the classes, so each module's set of sources has a command."""
    by_task: dict[tuple[str, str], list[str]] = {}
    for file in files:
        found = _LAYOUT.fullmatch(file.path)
        module, task = (found["module"] or "", found["sources"]) if found else ("", "test")
        # Kotlin's common tests have no task of their own.
        filters = by_task.setdefault((module, "jvmTest" if task == "commonTest" else task), [])
        filters += (word for name in _class_names(file) for word in ("--tests", name))
    for (module, task), filters in by_task.items():
        yield [_gradle(folder), *(["-p", as_argument(module), task] if module else [f":{task}"]), *filters]


RUNNERS = (
    Runner("Maven", lambda folder: folder.has("pom.xml"), _maven_classes, _maven, is_outermost=True),
    Runner(
        "Gradle",
        lambda folder: folder.has("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"),
        _gradle_classes,
        lambda folder: [_gradle(folder), "test"],
        is_outermost=True,
    ),
)
