"""The key under which a view offers a member of its context, and a template uses it."""

# The names that lead from a variable of the context to a member. It is empty where that variable is computed.
Path = tuple[str, ...]
# Among those names, a loop's step from a collection to what is in it.
ITEM = "[]"


def member_key(template: str, path: Path) -> str:
    return f"{'.'.join(path)} in {template}"
