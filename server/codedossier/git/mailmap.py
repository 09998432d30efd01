"""`.mailmap`, as gitmailmap(5) describes it. Git's own reader would also take the user's files and configuration."""

import re

_ENTRY = re.compile(r"^(?!#)([^<\n]*)<([^>\n]*)>(?:([^<\n]*)<([^>\n]*)>)?", re.MULTILINE)


class Mailmap:
    def __init__(self, text: str) -> None:
        # By the name and address in a commit. An entry without a name is for any.
        self._names: dict[tuple[str, str], str] = {}
        for name, email, old_name, old_email in _ENTRY.findall(text):
            if name.strip():
                self._names[old_name.strip().lower(), (old_email or email).lower()] = name.strip()

    def name_of(self, name: str, email: str) -> str:
        return self._names.get((name.lower(), email.lower())) or self._names.get(("", email.lower())) or name
