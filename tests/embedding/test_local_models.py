import json
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import numpy as np
import pytest
from huggingface_hub import constants

from codedossier.embedding.choice import EmbedderChoice
from codedossier.embedding.embedder import load_embedder
from codedossier.embedding.identity import identify
from codedossier.embedding.model_files import PINNED_REVISIONS, TOKENIZER_FILE, find_model
from codedossier.embedding.recipes import POOLING_FILE, PROMPTS_FILE, Recipe
from codedossier.model import DossierError, text_key
from codedossier.store.vectors import open_vector_database
from stores import embedded

DEFAULT = EmbedderChoice()
CODE = {"money.py": "def charge_customer():\n    send_bill()\n"}


@pytest.fixture(scope="module")
def plain():
    return load_embedder(DEFAULT, True)


@pytest.fixture(scope="module")
def original():
    return find_model(DEFAULT.model, True)


@pytest.fixture
def variant(original, tmp_path):
    """The default model in a folder, with some more files."""

    def make(name, files=None):
        folder = shutil.copytree(original.folder, tmp_path / name, dirs_exist_ok=True)
        for path, content in (files or {}).items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(json.dumps(content))
        return EmbedderChoice("onnx", str(folder))

    return make


@pytest.fixture
def cached(variant, tmp_path, monkeypatch):
    """Puts the default model's files into an empty cache of the hub's, as the main branch of some model."""
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))

    def put(model, revision, is_changed=False):
        repository = tmp_path / f"models--{model.replace('/', '--')}"
        variant(folder := repository / "snapshots" / revision)
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs/main").write_text(revision)
        if is_changed:
            with (folder / TOKENIZER_FILE).open("r+b") as file:
                content = file.read()
                file.seek(0)
                file.write(b" " * 1000 + content)
        return EmbedderChoice("onnx", model)

    return put


class Hub(BaseHTTPRequestHandler):
    """The default model's files, under any name."""

    def answer(self):
        folder, name = self.server.folder, self.path.partition("/resolve/main/")[2]
        paths = [file.relative_to(folder).as_posix() for file in folder.rglob("*.*")]
        listing = json.dumps([{"type": "file", "path": path, "size": 1, "oid": "0"} for path in paths])
        body = (folder / name).read_bytes() if name else listing.encode()
        self.send_response(200)
        for header, value in {"X-Repo-Commit": "a" * 40, "ETag": len(body), "Content-Length": len(body)}.items():
            self.send_header(header, str(value))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_GET = do_HEAD = answer  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(original):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder = original.folder
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_machine_that_has_yet_to_download_a_model_takes_its_vectors_from_a_snapshot(
    project, embedding, hub, tmp_path
):
    def on_new_machine(name, *words):
        places = {"DOSSIER_HOME": str(tmp_path / name), "HF_HUB_CACHE": str(tmp_path / f"{name}-cache")}
        return project.run_json(*words, env={"HF_ENDPOINT": hub, "DOSSIER_EMBEDDING_MODEL": "ours/model", **places})

    project.write(CODE)
    on_new_machine("first", "snapshot", "save", file := str(tmp_path / "main.dossier"))
    with ZipFile(file) as archive:
        assert re.fullmatch("onnx:ours/model:[0-9a-f]{16}", json.loads(archive.read("dossier-snapshot.json"))["model"])
    loaded = on_new_machine("second", "snapshot", "load", file)
    assert loaded["stages"]["vectors"]["state"] == "done" and not loaded["notes"]


def test_a_model_has_its_own_prefixes(variant, plain, tmp_path):
    prompted = load_embedder(variant("prompted", {PROMPTS_FILE: {"prompts": {"query": "find: "}}}), False)
    assert np.array_equal(prompted.embed_query("a bill"), plain.embed_query("find: a bill"))
    of_a_family = load_embedder(variant("e5-small"), False)
    assert np.array_equal(of_a_family.embed_passages(["a bill"]), plain.embed_passages(["passage: a bill"]))
    with pytest.raises(DossierError, match="is not a model"):
        load_embedder(EmbedderChoice("onnx", str(tmp_path)), True)


@pytest.mark.parametrize(("mode", "flag"), [("cls", "cls_token"), ("lasttoken", "lasttoken"), ("max", "max_tokens")])
def test_pooling_is_read_from_either_form_of_its_file(variant, plain, mode, flag):
    named = load_embedder(variant("named", {POOLING_FILE: {"pooling_mode": mode}}), False)
    flagged = load_embedder(variant("flagged", {POOLING_FILE: {f"pooling_mode_{flag}": True}}), False)
    vector = named.embed_query("a bill")
    assert np.array_equal(vector, flagged.embed_query("a bill"))
    assert vector @ plain.embed_query("a bill") < 0.95
    assert named.embed_passages(["a bill", "a much longer text than that"])[0] @ vector > 0.97


def test_several_modes_are_joined_and_an_unknown_one_is_named(variant, plain):
    joined = load_embedder(variant("joined", {POOLING_FILE: {"pooling_mode": ["weightedmean", "mean"]}}), False)
    weighted, mean = (half / np.linalg.norm(half) for half in joined.embed_query("send a bill").reshape(2, -1))
    assert np.allclose(mean, plain.embed_query("send a bill"), atol=1e-5) and 0.8 < weighted @ mean < 0.999
    with pytest.raises(DossierError, match="'median', which is none of"):
        load_embedder(variant("odd", {POOLING_FILE: {"pooling_mode": "median"}}), False)


def test_external_weights_load_from_wherever_their_links_lead(original, plain, tmp_path):
    import onnxruntime

    saved, folder = tmp_path / "saved", tmp_path / "model"
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.optimized_model_filepath = str(saved / "model.onnx")
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "model.onnx_data")
    saved.mkdir()
    onnxruntime.InferenceSession(original.weights, options)
    folder.mkdir()
    (folder / TOKENIZER_FILE).symlink_to(original.folder / TOKENIZER_FILE)
    # The hub's cache keeps each file in a folder of its own.
    for number, name in enumerate(("model.onnx", "model.onnx_data")):
        (tmp_path / str(number)).mkdir()
        (folder / name).symlink_to((saved / name).rename(tmp_path / str(number) / "blob"))
    vector = load_embedder(EmbedderChoice("onnx", str(folder)), False).embed_query("a bill")
    assert vector @ plain.embed_query("a bill") > 0.99


def test_the_default_model_keeps_its_key_and_other_weights_do_not_get_it(cached):
    key = "onnx:Xenova/all-MiniLM-L6-v2"
    assert identify(DEFAULT).keys == [key]
    assert identify(cached(DEFAULT.model, "a" * 40)).keys == [key]
    assert key not in identify(cached(DEFAULT.model, "b" * 40, is_changed=True)).keys
    assert find_model(DEFAULT.model, False).folder.name == "b" * 40
    cached(DEFAULT.model, PINNED_REVISIONS[DEFAULT.model])
    assert identify(cached(DEFAULT.model, "c" * 40, is_changed=True)).keys == [key]


def test_a_key_changes_with_whatever_changes_a_stored_vector(variant, cached, monkeypatch):
    first = identify(choice := cached("ours/model", "a" * 40))
    assert identify(cached("ours/model", "b" * 40)) == first
    assert identify(cached("ours/model", "c" * 40, is_changed=True)).key != first.key
    assert identify(EmbedderChoice("openai", "text-embedding-3-small")).keys == ["openai:text-embedding-3-small"]
    assert identify(EmbedderChoice("ollama", "nomic-embed-text")).former_key == "ollama:nomic-embed-text"

    def key_with(**changes):
        monkeypatch.setattr("codedossier.embedding.recipes._FAMILIES", {"": Recipe(**changes)})
        return identify(choice).key

    keys = {key_with(), key_with(pooling=("cls",)), key_with(passage_prefix="text: "), key_with(passage_tokens=64)}
    assert len(keys) == 4 and key_with(query_prefix="find: ") == key_with()


def test_vectors_of_the_first_release_are_taken_unless_it_pooled_them_wrongly(variant):
    assert identify(variant("flagged", {POOLING_FILE: {"pooling_mode_cls_token": True}})).former_key
    named = identify(variant("named", {POOLING_FILE: {"pooling_mode": "cls"}}))
    assert "+" in named.key and not named.former_key


def test_an_index_of_the_first_release_embeds_nothing_again(project, cached, own_home, embedding, monkeypatch):
    monkeypatch.setenv("DOSSIER_EMBEDDING_MODEL", cached("ours/e5-small", "a" * 40).model)
    project.write(CODE).ask("index")
    assert embedded(project)
    folder = project.workspace.folder
    project.close()
    database = open_vector_database(folder)
    with database.write() as db:
        db.execute("UPDATE blocks SET model = ?", [text_key("onnx:ours/e5-small")])
    database.close()
    assert project.ask("search", query="invoice a client", mode="semantic")["results"][0]["name"] == "charge_customer"
    assert not embedded(project)
