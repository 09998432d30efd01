"""The second look, with the real model."""

import numpy as np
import pytest

from codedossier.embedding import model_files
from codedossier.embedding.choice import DEFAULT_RERANK_MODEL, EmbedderChoice, choose_rerank_model
from codedossier.embedding.onnx import OnnxEmbedder
from codedossier.model import DossierError
from codedossier.operations.find import search
from codedossier.user_files import tuning
from codedossier.vectors.reranker import Reranker

FILES = """
    #- lib/first.py
    def apply_a(items):
        for i in range(len(items)):
            for j in range(len(items) - 1):
                if items[j] > items[j + 1]:
                    items[j], items[j + 1] = items[j + 1], items[j]
    #- lib/second.py
    def apply_b(items):
        for i in range(len(items)):
            for j in range(len(items) - 1):
                if items[j]:
                    print(items[i], items[j])
"""
QUERY = "bubble sort of the items"


@pytest.fixture(scope="module")
def code(shared_project):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOSSIER_EMBEDDING_PROVIDER", "onnx")
        patch.delenv("DOSSIER_RERANK_MODEL")
        shared_project.write(FILES).ask("index")
        yield shared_project


@pytest.fixture
def read(monkeypatch):
    """The texts that are embedded whole."""
    texts, embed = [], OnnxEmbedder.embed_passages

    def noting(embedder, given):
        texts.extend(text for text in given if "\n" in text)
        return embed(embedder, given)

    monkeypatch.setattr(OnnxEmbedder, "embed_passages", noting)
    # However slow the machine is.
    monkeypatch.setattr(search, "_RERANK_SECONDS", 1000)
    return texts


def test_a_search_waits_for_the_second_look_within_its_budget_and_keeps_the_vectors(code, read, monkeypatch):
    first = code.ask("search", query=QUERY, refine=False)
    assert not (first["refined"] or read)
    with monkeypatch.context() as patch:
        patch.setattr(search, "_RERANK_SECONDS", 0)
        hurried = code.ask("search", query=QUERY)
    assert hurried["results"] == first["results"] and "time to rerank 0 of 2" in hurried["notes"][-1]

    refined = code.ask("search", query=QUERY)
    best, other = refined["results"]
    assert refined["refined"] and refined["confidence"] == first["confidence"]
    assert (best["name"], "rerank" in best["why"], "rerank" in other["why"]) == ("apply_a", True, False)
    assert best["score"] == pytest.approx(sum(best["why"].values()))
    assert sorted(text.partition("\n")[0] for text in read) == ["lib/first.py apply_a", "lib/second.py apply_b"]

    code.close()
    assert code.ask("search", query="print pairs of items")["results"][0]["name"] == "apply_b" and len(read) == 2
    code.write({"lib/second.py": "def apply_b(items):\n    return sorted(items)\n"})
    assert code.ask("search", query=QUERY)["refined"] and len(read) == 3


@pytest.mark.parametrize(
    "asked", [{"query": "apply_a"}, {"query": QUERY, "mode": "keyword"}, {"query": "怎么给这些东西排好顺序 items"}]
)
def test_a_name_keywords_and_a_script_that_the_model_lacks_do_not_wait(code, asked):
    answer = code.ask("search", **asked)
    assert answer["results"] and not answer["refined"]


def test_without_the_model_search_answers_and_says_so(code, monkeypatch, tmp_path):
    code.close()
    monkeypatch.setenv("DOSSIER_RERANK_MODEL", str(tmp_path))
    assert code.ask("index")["stages"]["vectors"]["state"] == "done"
    answer = code.ask("search", query=QUERY)
    assert answer["results"] == code.ask("search", query=QUERY, refine=False)["results"] != []
    assert answer["notes"][-1].startswith(f"The hits were not reranked: {tmp_path} is not a model")
    code.close()


def test_padding_and_the_window_of_local_attention_leave_a_vector_as_it_is(code):
    embedder = Reranker(None, DEFAULT_RERANK_MODEL)._embedder()
    short, long = ([50281, *range(1000, 1000 + length), 50282] for length in (5, 150))
    together = embedder._run([short, long])
    assert together[0] @ embedder._run([short])[0] > 0.995 > together[0] @ together[1]
    assert np.isfinite(together).all()


@pytest.mark.parametrize(
    ("embedder", "setting", "model"),
    [
        (EmbedderChoice(), "", DEFAULT_RERANK_MODEL),
        (EmbedderChoice(), "None", None),
        (EmbedderChoice("ollama", "nomic-embed-text"), "", None),
        (EmbedderChoice("ollama", "nomic-embed-text"), "ours/model", "ours/model"),
        (EmbedderChoice("onnx", __file__), "", None),
    ],
)
def test_the_hub_is_asked_only_by_those_who_use_it_already(monkeypatch, embedder, setting, model):
    monkeypatch.setenv("DOSSIER_RERANK_MODEL", setting)
    assert choose_rerank_model(embedder) == model


def test_weights_with_another_checksum_are_thrown_away(tmp_path):
    (weights := tmp_path / "model.safetensors").write_bytes(b"other")
    with pytest.raises(DossierError, match="checksum"):
        model_files._check(DEFAULT_RERANK_MODEL, weights)
    assert not weights.exists()


def test_a_damaged_graph_of_the_second_model_is_made_again(own_home):
    graph = model_files.find_model(DEFAULT_RERANK_MODEL, True).graph()
    graph.parent.mkdir()
    graph.write_bytes(b"cut short")
    embedder = OnnxEmbedder(DEFAULT_RERANK_MODEL, False, tuning())
    assert np.linalg.norm(embedder.embed_query("send a bill")) == pytest.approx(1)
