"""Kinds of file that hold code and have no folder here. They are searchable, and have no symbols or calls."""

from pathlib import PurePosixPath

from codedossier.languages import language_of

_PROGRAMS = frozenset(
    """.ada .adb .apex .asm .bas .cbl .cfc .cfm .clj .cljc .cljs .cls .cob .coffee .cr .cu .d .dart .el .elm .erl .ex
    .exs .f .f90 .fs .gd .gleam .groovy .hack .hs .jl .lisp .lua .m .ml .mm .nim .pas .pl .pm .ps1 .purs .pyx
    .r .res .rkt .sc .scala .sol .tcl .vala .vb .zig""".split()  # noqa: SIM905
)
# These may call code too, though most of what they hold is something else.
_TEMPLATES = frozenset(
    """.ascx .asp .aspx .eex .ejs .ftl .gohtml .gsp .hbs .heex .htm .html .j2 .jinja .jinja2 .jsp .jspf
    .liquid .mustache .njk .pug .tmpl .tpl .twig .vm .xaml .xhtml""".split()  # noqa: SIM905
)


def is_unread_program(path: str) -> bool:
    return suffix_of(path) in _PROGRAMS and not language_of(path)


def unread_suffixes() -> frozenset[str]:
    return frozenset(suffix for suffix in _PROGRAMS | _TEMPLATES if not language_of(suffix))


def suffix_of(path: str) -> str:
    return PurePosixPath(path).suffix.lower()
