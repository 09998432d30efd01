"""How a file writes values, from its path."""

import re
from typing import Literal, NamedTuple

from codedossier.languages import language_of
from codedossier.syntax.roles import is_test_path, role_of

_SETTINGS = re.compile(
    r"\.(ya?ml|toml|ini|cfg|cnf|conf|config|properties|xml|plist|env|(ba|z|k)?sh|fish|bat|cmd|service|mk|tfvars)"
    r"(\.(j2|erb|tpl|tmpl|in|local))?$|(^|/)(\.[^/.]+|_netrc|credentials|[^/]*(docker|container|make|proc)file[^/]*)$"
)
# Where a word under the name `password` is a label or a stand-in.
_ILLUSTRATIVE = re.compile(r"locale|i18n|l10n|translation|(^|/)(langs?/|messages|strings\.)|example|sample|\.dist$")


class Style(NamedTuple):
    # A value without quotes is an expression in code, and the value itself in settings. In prose it may be either.
    syntax: Literal["code", "settings", "prose"]
    has_real_passwords: bool


CODE, PROSE = Style("code", has_real_passwords=True), Style("prose", has_real_passwords=False)


def style_of(path: str) -> Style:
    lowered = path.lower()
    is_real = not (_ILLUSTRATIVE.search(lowered) or is_test_path(path) or role_of(path, "") == "documentation")
    return Style("settings" if _SETTINGS.search(lowered) else "code" if language_of(path) else "prose", is_real)
