"""Where settings and environment variables are defined. Only their keys are read."""

import re
from collections.abc import Callable, Iterator

import yaml

from codedossier.ir.wiring import Offer

_ENV_FILE = re.compile(r"(?:.*\.)?(?:flask)?env|\.env\..*|\.envrc")
_DOCKERFILE = re.compile(r"(?:.*\.)?(?:docker|container)file(?:\..*)?")
# Others hold a language's messages.
_PROPERTIES = re.compile(r"(?!.*(?:message|bundle|label|_[a-z]{2}[._])).*\.properties")
_SPRING_YAML = re.compile(r"(?:application|bootstrap)[\w-]*\.ya?ml")

_ASSIGNED = re.compile(r"\s*(?:export\s+)?([A-Za-z_]\w*)\s*=")
_PROPERTY = re.compile(r"\s*([A-Za-z_][\w.\[\]-]*)\s*[=:]")
_DOCKER_INSTRUCTION = re.compile(r"\s*(?:ENV|ARG)\s+(\w+)")
_DOCKER_PAIR = re.compile(r"(?:^|\s)(\w+)=")
_ENVIRONMENT_KEYS = ("env", "environment", "variables")
_HAS_ENVIRONMENT = re.compile(rf"^[ \t-]*(?:{'|'.join(_ENVIRONMENT_KEYS)}):", re.MULTILINE)

# A key and its line.
Definition = tuple[str, int]


def _name(path: str) -> str:
    return path.rpartition("/")[2].lower()


def reads(path: str) -> bool:
    name = _name(path)
    return name.endswith((".yml", ".yaml")) or any(
        each.fullmatch(name) for each in (_ENV_FILE, _DOCKERFILE, _PROPERTIES)
    )


def facts(path: str, text: str, symbol_at: Callable[[int], int]) -> Iterator[Offer]:
    for key, line in _definitions(_name(path), text):
        symbol = symbol_at(line)
        yield Offer(framework="settings", line=line, source=symbol, channel="config", key=key, targets=(symbol,))


def _definitions(name: str, text: str) -> Iterator[Definition]:
    if name.endswith((".yml", ".yaml")):
        return _in_yaml(text, is_nested=bool(_SPRING_YAML.fullmatch(name)))
    if _DOCKERFILE.fullmatch(name):
        return _in_dockerfile(text)
    pattern = _PROPERTY if name.endswith(".properties") else _ASSIGNED
    return ((found[1], number) for number, line in enumerate(text.split("\n"), 1) if (found := pattern.match(line)))


def _in_dockerfile(text: str) -> Iterator[Definition]:
    goes_on = False
    for number, line in enumerate(text.split("\n"), 1):
        first = _DOCKER_INSTRUCTION.match(line)
        if first or goes_on:
            keys = [first[1]] if first else []
            yield from ((key, number) for key in dict.fromkeys(keys + _DOCKER_PAIR.findall(line)))
            goes_on = line.rstrip().endswith("\\")


def _in_yaml(text: str, is_nested: bool) -> Iterator[Definition]:
    if not is_nested and not _HAS_ENVIRONMENT.search(text):
        return
    try:
        # A masked secret is a row of stars, which would be read as an alias.
        documents = list(yaml.compose_all(re.sub(r"\*{2,}", "masked", text), yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError):
        return
    waiting, seen = [("", document) for document in documents], set[int]()
    while waiting:
        outer, node = waiting.pop()
        # Aliases may lead in circles.
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode) and not is_nested:
            waiting += ((outer, item) for item in node.value)
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            dotted = f"{outer}.{key.value}".removeprefix(".")
            if is_nested and not isinstance(value, yaml.MappingNode):
                yield dotted, key.start_mark.line + 1
            elif not is_nested and key.value in _ENVIRONMENT_KEYS:
                yield from _variables(value)
            else:
                waiting.append((dotted, value))


def _variables(node: yaml.Node) -> Iterator[Definition]:
    """As a mapping, as a list of `KEY=value`, or as a list of `name` and `value`."""
    named = [key for key, _ in node.value] if isinstance(node, yaml.MappingNode) else []
    for item in node.value if isinstance(node, yaml.SequenceNode) else ():
        is_mapping = isinstance(item, yaml.MappingNode)
        named += [value for key, value in item.value if key.value == "name"] if is_mapping else [item]
    for each in named:
        if isinstance(each, yaml.ScalarNode) and (key := each.value.partition("=")[0]).isidentifier():
            yield key, each.start_mark.line + 1
