"""PHP, and Blade's templates."""

from dataclasses import replace
from pathlib import Path

from tree_sitter import Node

from codedossier.languages.delimiters import Delimiters
from codedossier.languages.language import InlineHandler, Language, SetUp, words
from codedossier.languages.php.blade import blade_code
from codedossier.languages.php.composer import MANIFEST, read_manifest
from codedossier.languages.php.reader import PhpReader
from codedossier.languages.php.rules import PhpRules
from codedossier.languages.php.runners import RUNNERS
from codedossier.languages.shared.reader import children, text_of

_VERBS = words("get post put patch delete options any")


def _inline_handler(function: Node) -> InlineHandler | None:
    """The closure in `Route::get('/cart', function () {})`."""
    arguments = function.parent and function.parent.parent
    call = arguments and arguments.parent
    if not call or text_of(call.child_by_field_name("scope")).rpartition("\\")[2] != "Route":
        return None
    verb, url = text_of(call.child_by_field_name("name")), children(arguments)[0]
    if verb not in _VERBS or url == function.parent:
        return None
    return InlineHandler(verb.upper() + " " + text_of(url).strip("'\""), function, function)


_PHP = Language(
    name="php",
    grammar="php",
    files=(".php", ".phtml", ".php3", ".php4", ".php5", ".php7", ".php8", ".phps", ".ctp"),
    interpreters=("php",),
    folder=Path(__file__).parent,
    reader=PhpReader,
    rules=PhpRules(),
    keywords=words("""
        abstract array as bool break case catch class const continue echo else elseif extends false final fn for
        foreach function if implements instanceof int namespace new null php private protected public return self
        static string switch this throw true try use void while
    """),
    comments=("//", "/*", "# "),
    delimiters=Delimiters(
        literals=(
            r"""<<<[ \t]*["']?(?P<label>\w+)["']?\n.*?(?:\n[ \t]*(?P=label)\b|\Z)""",
            r"\?>.*?(?:<\?|\Z)",
            r'"(?:[^"\\]|\\.){0,4000}+"',
            r"'(?:[^'\\]|\\.){0,4000}+'",
        )
    ),
    set_up=SetUp(always=r"\bfunction setUp|#\[Before|^\s*before(Each|All)\("),
    inline_handler=_inline_handler,
    runners=RUNNERS,
    manifests={MANIFEST: read_manifest},
    test_paths=r"[a-z0-9]Test\.php$|(^|/)Tests/",
    migration_paths=r"(^|/)[Mm]igrations/",
)

LANGUAGES = (
    _PHP,
    replace(
        _PHP, name="blade", files=(".blade.php",), interpreters=(), unwrap=blade_code, delimiters=None, is_template=True
    ),
)
