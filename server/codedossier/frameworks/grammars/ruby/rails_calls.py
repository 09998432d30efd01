"""The calls that Rails gives a meaning: path helpers, requests in tests, jobs, queries and environment variables."""

import re
from collections.abc import Iterator, Sequence

from codedossier.frameworks.grammars.ruby.rails_routes import place
from codedossier.frameworks.joining.urls import ANY
from codedossier.frameworks.literals import entries, texts
from codedossier.frameworks.origins import Expression, arguments, declarations
from codedossier.frameworks.places import Place
from codedossier.frameworks.selectors import name_of
from codedossier.ir.links import Op, Site
from codedossier.ir.rules import Linker, entities, rules_of
from codedossier.ir.values import Entity, Instance, Reference, Unit, concrete
from codedossier.ir.wiring import HOLE, AnyFact, Offer, Request, Tie, Use
from codedossier.languages.language import words
from codedossier.languages.ruby.ancestry import namespace_of
from codedossier.languages.ruby.members import Members
from codedossier.languages.ruby.names import INSTANCE_SIDE, MODEL, RELATION, TOP, plural, table_namespace, underscore
from codedossier.languages.ruby.rails.controllers import VERBS

_ENDINGS = ("_path", "_url")
_NO_ROUTE = re.compile(
    r"(?:asset|image|javascript|stylesheet|font|video|audio|(?:new_|edit_)?polymorphic|current|require|file_fixture"
    r"|rails_\w+|assert_\w+|have_\w+)_(?:path|url)"
)
_FORMAT = re.compile(r"\.(?:json|xml|atom|rss|csv|js|html|pdf|turbo_stream)(?=\?|$)")
# The verb with which each sends a URL that it is given. A form for a record chooses by that record.
_SENDERS = {verb: verb.upper() for verb in VERBS} | {
    **dict.fromkeys(("link_to", "link_to_if", "link_to_unless", "redirect_to", "visit", "assert_redirected_to"), "GET"),
    **dict.fromkeys(("button_to", "form_tag"), "POST"),
    **dict.fromkeys(("form_for", "form_with"), ANY),
}
_JOBS = words("perform_later perform_async perform_in perform_at perform_bulk")
_READS = words("""
    all find find_by find_by! find_by_id find_each find_in_batches find_by_sql where exists? first last take count sum
    minimum maximum average pluck pick ids order joins includes reload
""")
_WRITES = words("""
    create create! save save! update update! update_all update_attribute update_column update_columns destroy destroy!
    destroy_all destroy_by delete delete_all delete_by insert insert_all upsert upsert_all touch increment! decrement!
    toggle! find_or_create_by find_or_create_by!
""")


def facts(linker: Linker, unit: Unit, sites: Sequence[Site]) -> Iterator[AnyFact]:
    members = Members(linker, rules_of(unit))
    calls = [site for site in sites if site.use == "call"]
    if any(path.endswith("config/routes.rb") for path in linker.paths_named("routes.rb")):
        yield from _requests(linker, unit, calls)
    for site in calls:
        if site.name in _READS or site.name in _WRITES:
            yield from _queries(members, Expression(unit, site.term), site)
        elif site.name in _JOBS or site.name == "deliver_later":
            yield from _jobs(members, Expression(unit, site.term), place(unit, site))
        elif site.name in ("[]", "fetch"):
            yield from _variables(linker, Expression(unit, site.term), site)
    for position, declaration in enumerate(unit.links.declarations):
        if declaration.form == "class" and declaration.bases and (model := unit.entity(position)).has_symbol:
            yield from _offers(members, model)


def _requests(linker: Linker, unit: Unit, calls: list[Site]) -> Iterator[Request]:
    verbs: dict[tuple[int, int], list[tuple[int, str]]] = {}
    for site in (each for each in calls if each.name in _SENDERS):
        call = Expression(unit, site.term)
        if _is_frameworks(linker, call):
            given = _addresses(call)
            for address in given:
                verbs.setdefault((site.source, address.position), []).append(
                    (site.line, _verb(linker, call, site.name))
                )
            if (site.name in VERBS or site.name == "visit") and unit.is_test and given:
                yield from _by_url(linker, given[0], _SENDERS[site.name], place(unit, site))
    for site in (each for each in calls if each.name.endswith(_ENDINGS)):
        if not _NO_ROUTE.fullmatch(site.name) and _is_frameworks(linker, Expression(unit, site.term)):
            # Calls that are written alike are one term, so it takes the line to tell whose argument this is.
            sent = {verb for line, verb in verbs.get((site.source, site.term), ()) if line == site.line}
            sent = sent or {verb for line, verb in verbs.get((site.source, site.term), ()) if 0 < site.line - line <= 2}
            for verb in sorted(sent) or [ANY]:
                yield Request(**place(unit, site), verb=verb, route=site.name.rpartition("_")[0])


def _addresses(call: Expression) -> list[Expression]:
    """The arguments that may be a URL."""
    named = arguments(call).get("url")
    return named.parts[0].parts[-1:] if named else [each for each in call.parts[1:] if each.term.op != Op.KEYWORD]


def _is_frameworks(linker: Linker, call: Expression) -> bool:
    """It is called on `self` or on Rails's helpers, and the workspace has no such method there."""
    receiver = call.receiver
    if receiver is None:
        return False
    if receiver.term.op == Op.INSTANCE and receiver.parts[0].term.op == Op.BUILTIN and name_of(receiver) != TOP:
        return False
    is_self = receiver.term.op in (Op.TYPE_VARIABLE, Op.INSTANCE, Op.NAMESPACE, Op.DECLARED)
    if receiver.term.op == Op.TYPE_VARIABLE and _is_record(linker, receiver):
        return False
    inner = receiver.parts[0] if receiver.term.op == Op.FIRST else receiver
    is_helpers = inner.term.op == Op.CALL and name_of(inner) in ("url_helpers", "main_app", "helpers")
    return (is_self or is_helpers) and not declarations(linker, call.parts[0])


def _is_record(linker: Linker, receiver: Expression) -> bool:
    """A model's `avatar_url` is a column."""
    members, values = Members(linker, rules_of(receiver.unit)), linker.evaluate(receiver.unit, receiver.position)
    return any(members.descends(namespace_of(each), MODEL) for each in concrete(values))


def _verb(linker: Linker, call: Expression, sender: str) -> str:
    if sender in VERBS:
        return _SENDERS[sender]
    options = {name: each.parts[0] for name, each in arguments(call).items() if each.term.op == Op.KEYWORD}
    for holder in [*call.parts[2:][-1:], *(options[each] for each in ("data", "html") if each in options)]:
        options |= entries(linker, holder)
    if written := options.get("method") or options.get("turbo_method"):
        known = texts(linker, written)
        return known[0].upper() if len(known) == 1 and known[0].lower() in VERBS else ANY
    return _SENDERS[sender]


def _by_url(linker: Linker, address: Expression, verb: str, at: Place) -> Iterator[Request]:
    """A bare word is an action, and a helper is a request of its own."""
    if not name_of(address).endswith(_ENDINGS):
        for url in texts(linker, address) or (HOLE,):
            if not re.fullmatch(r"\w+", url):
                root = "/" if re.match(r"\w+/", url) else ""
                yield Request(**at, verb=verb, url=root + _FORMAT.sub("", url))


def _jobs(members: Members, call: Expression, at: Place) -> Iterator[Tie]:
    linker, job = members.linker, call.receiver
    while job and job.term.op == Op.FIRST:
        job = job.parts[0]
    if job and name_of(call) == "deliver_later":
        mails = declarations(linker, job.parts[0]) if job.term.op == Op.CALL else []
        yield Tie(
            **at, channel="event", name=name_of(job), targets=tuple(each.key for each in mails if each.has_symbol)
        )
    elif job:
        job = (job.term.op == Op.CALL and name_of(job) == "set" and job.receiver) or job
        classes = entities(concrete(linker.evaluate(job.unit, job.position)))
        run = [each for owner in classes for each in entities(members.written(Instance(owner), "perform"))]
        name = classes[0].declaration.name if classes else HOLE
        yield Tie(**at, channel="event", name=name, targets=tuple(each.key for each in run if each.has_symbol))


def _variables(linker: Linker, call: Expression, site: Site) -> Iterator[Use]:
    if (receiver := call.receiver) and receiver.term.name == "ENV":
        for key in (text for each in call.parts[1:2] for text in texts(linker, each) or (HOLE,)):
            yield Use(**place(call.unit, site), channel="config", key=key)


def _queries(members: Members, call: Expression, site: Site) -> Iterator[Tie]:
    """A receiver whose type is known only by its name is left out."""
    receiver, is_write = call.receiver, site.name in _WRITES
    for value in concrete(members.linker.evaluate(call.unit, receiver.position)) if receiver else ():
        is_relation = isinstance(value, Instance) and namespace_of(value) == RELATION
        if not isinstance(value, Instance | Reference) or value.doubt:
            continue
        # On a record, most of the words for reading are its own attributes.
        if isinstance(value, Instance) and not is_relation and not is_write and site.name != "reload":
            continue
        held = concrete(sum(value.arguments[:1], ())) if is_relation and isinstance(value, Instance) else (value,)
        for model in (each for each in entities(held) if each.has_symbol):
            for table in _table(members, model.declaration.namespace):
                basis = "writes" if is_write else "reads"
                yield Tie(**place(call.unit, site), channel="query", name=table, targets=(model.key,), basis=basis)


def _table(members: Members, model: str) -> tuple[str, ...]:
    """That of the schema, or the one that it names, or else the plural of the first model that it descends from."""

    def find() -> Iterator[str]:
        chain = [each.namespace for each in members.chain(model, INSTANCE_SIDE)]
        prefix = table_namespace("")
        yield from (each.removeprefix(prefix) for each in chain if each.startswith(prefix))
        classes = [each for each in chain[: chain.index(MODEL)] if members.linked(each, "superclass")]
        yield from (plural(underscore(each).rpartition("/")[2]) for each in classes[::-1] if not _is_abstract(each))

    is_model = bool(model) and members.descends(model, MODEL)
    return members.linker.remember((members.rules, "table", model), lambda: tuple(find())[:1]) if is_model else ()


def _is_abstract(model: str) -> bool:
    return model.endswith(("ApplicationRecord", "::Base"))


def _offers(members: Members, model: Entity) -> Iterator[Offer]:
    """The models that inherit a table leave it to the first."""
    own = model.declaration.namespace
    for table in _table(members, own):
        if all(_table(members, namespace_of(each)) != (table,) for each in members.linked(own, "superclass")):
            yield Offer(framework="rails", line=1, source=model.key, channel="query", key=table, targets=(model.key,))
