"""What a file is written in and what it is for, from its path and first lines."""

import re
from pathlib import PurePosixPath

from codedossier.file_types import in_force
from codedossier.languages import language_of
from codedossier.model import Role

MARKDOWN = "markdown"

_FORMATS = {
    ".md": MARKDOWN,
    ".markdown": MARKDOWN,
    ".mdx": MARKDOWN,
    ".yml": "yaml",
    ".htm": "html",
    ".cfg": "ini",
    ".txt": "text",
    ".lock": "text",
    "dockerfile": "docker",
    "makefile": "make",
}
_VENDORED = re.compile(
    r"(^|/)((vendor|_vendor|vendored|third[_-]?party|node_modules|bower_components|site-packages)/"
    # Before package managers, a page's libraries were copied, each into a folder of its own.
    r"|(static|public|webapp|wwwroot)/(.*/)?libs?/[^/]+/|(mvnw|gradlew)(\.cmd|\.bat)?$)"
)
# In an application's own layers, a vendor is somebody who sells.
_OWN_VENDOR = re.compile(
    r"(^|/)(src/main/(java|kotlin)/.*|(controllers|models|views|services|components|pages|features|routes|api)/)vendor/",
    re.IGNORECASE,
)
_TEST = re.compile(r"(^|/)(tests?|__tests__|testdata|[\w.]+[_-]tests)/|^benchmarks?/")
# Under a source root, `spec` and `test` are as often the names of packages.
_SPEC = re.compile(r"^(?!.*(^|/)(src|lib)/)(.*/)?spec/")
_MAIN_SOURCES = re.compile(r"(^|/)src/main/")
_MIGRATION = re.compile(r"(^|/)(migrations?|migrate)/.*\.sql$")
_GENERATED = re.compile(
    r"(^|/)__generated__/|\.(gen|generated)\.\w+$|\.min\.([cm]?js|css)$|\.snap$|\.([cm]?[jt]s|css)\.map$"
    r"|\.lock(file|\.(json|hcl|ya?ml|toml))?$|-lock\.json$|(^|/)(pnpm-lock\.yaml|go(\.work)?\.sum)$"
)
# A comment in quotes is what a generator writes, and the generator was written by hand.
_GENERATED_NOTICE = re.compile(
    r"^(?![ \t]*[\"'`] ?[/#<])"
    r"[^\w\n]+(@generated\b|(this (file|code) (is|was|has been) |code )?(auto(matically)?[- ]?)?generated\b.*do not "
    r"(edit|modify)|(this (file|code) (is|was|has been) )auto(matically)?[- ]?generated\b)",
    re.IGNORECASE | re.MULTILINE,
)
_DOCUMENTATION = re.compile(
    r"\.(md|markdown|mdx|rst|adoc|rdoc|textile)$|(^|/)(README|CHANGE(S|LOG)|LICEN[CS]E|COPYING|NOTICE|AUTHORS)S?(?![a-zA-Z])"
    r"[^/]*$|(^|/)docs?/(.*\.txt|[^.]*)$"
)
# Code that is there to be read. Deeper down, such a folder is as often a package.
_SAMPLES = re.compile(r"^((packages|libs)/[^/]+/)?(docs?|docs_src|_?examples?)/")
_CONFIGURATION = re.compile(
    r"\.(ya?ml|toml|jsonc?|ini|cfg|conf|properties|xml|env|gradle|mod)$"
    r"|(^|/)(\.[^/]*|Dockerfile[^/]*|Makefile|requirements[^/]*\.txt)$"
)
# Looks, and what only git, an editor or a CI service reads.
_INERT = re.compile(
    r"\.(css|less|s[ac]ss|svg|png|jpe?g|gif|webp|ico|woff2?|ttf|eot)$"
    r"|(^|/)(\.(git\w*|gitlab-ci|editorconfig|mailmap|dockerignore|dossier|vscode|idea|circleci)([./-]|$)|CODEOWNERS$)"
)
_TEMPLATE_SUFFIX = re.compile(
    r"\.(jinja2?|j2|djhtml|njk|twig|liquid|mako|ejs|hbs|handlebars|mustache|pug|jade|haml|slim|jspx?|ftlh?|vm|gohtml"
    r"|tmpl|tpl)$"
)
_TEMPLATE_FOLDER = re.compile(r"(^|/)([\w-]*templates|views|jinja2)/")
_MARKUP = (".html", ".htm", ".xhtml")
_TEMPLATE_MARK = re.compile(r"\{%|\{\{|<%|\sth:\w+=")


def is_template(path: str, text: str) -> bool:
    """For a file that is not code. Other files than pages take both the folder and an engine's marks."""
    if _TEMPLATE_SUFFIX.search(path):
        return True
    if path.endswith(_MARKUP):
        return bool(_TEMPLATE_FOLDER.search(path) or _TEMPLATE_MARK.search(text))
    return bool(_TEMPLATE_FOLDER.search(path) and _TEMPLATE_MARK.search(text))


def language_name(path: str) -> str:
    if language := language_of(path):
        return language.name
    file = PurePosixPath(path.lower())
    return _FORMATS.get(file.suffix or file.name) or (file.suffix[1:] if file.suffix[1:].isalnum() else "text")


def _matches(pattern: str, path: str) -> bool:
    return bool(pattern and re.search(pattern, path))


def is_test_path(path: str) -> bool:
    if (stated := in_force.get().is_test(path)) is not None:
        return stated
    language = language_of(path)
    if language and _matches(language.test_paths, path):
        return True
    return bool((_TEST.search(path) and not _MAIN_SOURCES.search(path)) or _SPEC.search(path))


def is_inert(path: str) -> bool:
    """Whether a change to it can be taken to leave the outcome of tests alone."""
    return bool(_INERT.search(path)) and not is_test_path(path)


def role_of(path: str, text: str) -> Role:
    language = language_of(path)
    if _VENDORED.search(_OWN_VENDOR.sub("/", path)):
        return "vendored"
    if is_test_path(path):
        return "test"
    if _MIGRATION.search(path) or (language and _matches(language.migration_paths, path)):
        return "migration"
    if _SAMPLES.search(path) or (not language and _DOCUMENTATION.search(path)):
        return "documentation"
    if _GENERATED.search(path) or (language and _matches(language.generated_paths, path)):
        return "generated"
    if _GENERATED_NOTICE.search(text, 0, 1500):
        return "generated"
    is_configuration = _matches(language.configuration_paths, path) if language else _CONFIGURATION.search(path)
    return "configuration" if is_configuration else "source"
