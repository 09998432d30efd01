"""A controller's filters, and the actions that its tests call by name."""

import re

from codedossier.languages.language import words
from codedossier.languages.ruby.expressions import ExpressionReader
from codedossier.languages.ruby.nodes import Call, literals
from codedossier.languages.ruby.rails.wiring import WIRING, Filter, TestedAction, filters_key, wiring_term

VERBS = words("get post put patch delete head options")
FILTERS = frozenset(
    f"{how}{when}_{what}"
    for how in ("", "prepend_", "append_", "skip_")
    for when in ("before", "around", "after")
    for what in ("action", "filter")
)


def read_filters(reader: ExpressionReader, call: Call) -> None:
    host = reader.host()
    only, left_out = (tuple(name for name, _ in literals(call.option(each))) for each in ("only", "except"))
    is_skipped = call.name.startswith("skip_")
    # It still runs whenever the condition fails.
    if is_skipped and (call.option("if") or call.option("unless")):
        return
    if (call.option("only") and not only) or (call.option("except") and not left_out):
        only = ("",)
    for name, at in literals(*call.positional):
        term = reader.site(
            "read", wiring_term(reader, Filter(name, is_skipped, only, left_out, "after" in call.name)), at, WIRING
        )
        reader.add_member(host, reader.declare("variable", WIRING, value=term), filters_key(reader.namespace_of(host)))


def read_tested_action(reader: ExpressionReader, call: Call, described: int) -> None:
    """`get :index`, in a test that names its controller or is named after it."""
    name = reader.namespace_of(reader.holder)
    controller = described or (name.endswith("ControllerTest") and reader.constant(f"::{name.removesuffix('Test')}"))
    if controller and re.fullmatch(r"\w+", call.first):
        action = reader.special("declared", call.first, reader.instance(controller))
        reader.site("read", wiring_term(reader, TestedAction(call.name.upper(), call.first), action), call.at, WIRING)
