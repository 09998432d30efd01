"""What a search can be given, for an editor's pickers and completion."""

from codedossier.model import KINDS, ROLES
from codedossier.operations.answers.declaration import Answer, Context, Parameters, Part, operation
from codedossier.ranking.presets import all_filters, all_presets
from codedossier.store.files import count_all_by_language


class Entry(Part):
    # As it is written in a query, such as `preset:proven`.
    word: str
    meaning: str = ""


class Menus(Answer):
    presets: list[Entry]
    # By the title of their group.
    filters: dict[str, list[Entry]]


@operation(needs=(), render=None, is_tool=False)
def menus(context: Context, asked: Parameters) -> Menus:
    """The presets and inline filters of this workspace, those that most people need first."""
    settings = context.index.settings
    languages = count_all_by_language(context.db)
    return Menus(
        presets=[Entry(word=f"preset:{name}", meaning=each.question) for name, each in all_presets(settings).items()],
        filters={
            "Named": [
                Entry(word=f"is:{name}", meaning=each.description) for name, each in all_filters(settings).items()
            ],
            "Tests and docs": [Entry(word=f"{key}:{way}") for key in ("tests", "docs") for way in ("exclude", "only")],
            "Language": [Entry(word=f"lang:{language}") for language in languages],
            "Kind": [Entry(word=f"kind:{kind}") for kind in KINDS],
            "Role": [Entry(word=f"role:{role}") for role in ROLES],
        },
    )
