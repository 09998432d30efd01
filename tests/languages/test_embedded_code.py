"""The code in components and notebooks."""

import json

import pytest

from calls import sites_by_line
from project import split_files

COMPONENTS = """
    #- money.ts
    export function price() {}
    export function rows() {}
    export function pay() {}
    #- Tag.vue
    <template>
      <b v-for="(row, n) in rows()" :class="{ low: price() < 1 }" @click="pay(); n++">{{ price(3) }}</b>
      <!-- {{ pay() }} -->
      <old-list/>
    </template>
    <script setup lang="ts">
    import { pay, price, rows } from "./money";
    import OldList from "./OldList.vue";
    </script>
    <style>b { color: red }</style>
    #- OldList.vue
    <script>
    export default defineComponent({ methods: { total() {} } });
    </script>
    <template><i>{{ total() }}</i></template>
    #- Tag.svelte
    <script>
    import { pay, price, rows } from "./money";
    </script>
    {#each rows() as row (row.id)}
      <b on:click={() => { pay("}") }}>It's {price(row)}</b>
    {/each}
    #- Tag.astro
    ---
    import { price, rows } from "./money";
    import Tag from "./Tag.svelte";
    const shown = price(1);
    ---
    <Tag />
    <ul>{rows().map((row) => <li>{price(row)}</li>)}</ul>
"""


def test_markup_calls_code_and_other_components(shared_project):
    present = [file.name for file in shared_project.root.iterdir() if file.is_file()]
    found = sites_by_line(shared_project.write(dict.fromkeys(present) | split_files(COMPONENTS)))
    bound = {
        (path, line): {each.partition("::")[2] for each in targets}
        for (path, line, relation), targets in found.items()
        if relation in ("calls", "passes")
    }
    assert bound == {
        ("Tag.vue", 2): {"rows", "price", "pay"},
        ("Tag.vue", 4): {"OldList.vue"},
        ("OldList.vue", 4): {"total"},
        ("Tag.svelte", 4): {"rows"},
        ("Tag.svelte", 5): {"pay", "price"},
        ("Tag.astro", 4): {"price"},
        ("Tag.astro", 6): {"Tag.svelte"},
        ("Tag.astro", 7): {"rows", "price"},
    }
    callers = shared_project.ask("callers", symbol="pay")["callers"]
    assert {(each["name"], each["kind"]) for each in callers} == {("Tag.vue", "template"), ("Tag.svelte", "template")}


def notebook(*sources, picture=""):
    outputs = [{"data": {"image/png": picture, "text/plain": ["leaked_output"]}, "source": ["def ghost(): ..."]}]
    cells = [{"cell_type": "markdown", "source": ["Drops the blanks"]}]
    cells += [{"cell_type": "code", "outputs": outputs, "source": each.splitlines(True)} for each in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1)


def test_a_notebook_of_pictures_is_read_as_its_cells_on_their_own_lines(project):
    sources = ["%matplotlib inline\ndef tidy(rows):\n    return rows\n", "%%bash\necho tidy(\n", "tidy([])"]
    project.commit("Add a study", {"study.ipynb": notebook(*sources), "broken.ipynb": '{"cells": ['})
    project.commit("Run it", {"study.ipynb": notebook(*sources, picture="A" * 2_000_000)})
    text = notebook(sources[0].replace("return rows", "return [*rows]"), *sources[1:], picture="A" * 10_000_000)
    project.commit("Copy the rows", {"study.ipynb": text})
    (caller,) = project.ask("callers", symbol="tidy")["callers"]
    symbols = {each["name"]: each["line"] for each in project.export("symbols") if each["kind"] == "function"}
    assert list(symbols) == ["tidy"] and "def tidy" in text.split("\n")[symbols["tidy"] - 1]
    assert caller["path"] == "study.ipynb"
    assert [each["subject"] for each in project.ask("history", symbol="tidy")["commits"]] == [
        "Copy the rows",
        "Add a study",
    ]
    assert "tidy  function in cell 2" in project.text("search", query="tidy")
    assert not project.ask("search", query="leaked_output", mode="keyword")["results"]
    assert project.ask("status")["skipped"] == [{"path": "broken.ipynb", "reason": "damaged: its cells cannot be read"}]


@pytest.mark.parametrize(("version", "ending"), [(2, ""), (3, "\n")])
def test_a_notebook_from_before_version_4_is_read(shared_project, version, ending):
    cells = [{"cell_type": "code", "input": [f"def tidy{version}(rows):{ending}", "    return rows"], "outputs": []}]
    text = json.dumps({"nbformat": version, "worksheets": [{"cells": cells}]}, indent=1)
    found = shared_project.write({f"old{version}.ipynb": text}).ask("symbol", symbol=f"tidy{version}")
    assert found["code"].endswith("(rows):\n    return rows")
    assert f"def tidy{version}" in text.split("\n")[found["symbol"]["line"] - 1]
