"""What the operations that look after the index get, beside a snapshot of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from codedossier.indexing.build import Build
from codedossier.indexing.builds import Builds
from codedossier.operations.answers.declaration import Context
from codedossier.store.database import outside_snapshot

T = TypeVar("T")


@dataclass(frozen=True)
class AdminContext(Context):
    builds: Builds
    # What `once` has returned. The owner keeps it when it runs a request again.
    steps_taken: dict[str, Any]

    def once(self, name: str, step: Callable[[], T]) -> T:
        """A request starts over when its build is damaged or replaced, and must not then start one more build."""
        if name not in self.steps_taken:
            self.steps_taken[name] = step()
        result: T = self.steps_taken[name]
        return result

    def finish(self) -> tuple[Build, int]:
        """Waits for every stage. Returns the build that then answers, and the request that it has answered."""
        with outside_snapshot(self.db):
            return self.builds.finish(self.cancelled)
