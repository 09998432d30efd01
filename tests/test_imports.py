import grimp
import networkx


def test_no_modules_import_each_other_in_a_ring():
    """Imports for type checking alone count too."""
    imports = grimp.build_graph("codedossier", cache_dir=None)
    graph = networkx.DiGraph({module: imports.find_modules_directly_imported_by(module) for module in imports.modules})
    assert graph.has_edge("codedossier.linking.linker", "codedossier.linking.flow")
    assert [sorted(ring) for ring in networkx.strongly_connected_components(graph) if len(ring) > 1] == []
