from public_names import pinned_names, present_names


def test_no_public_name_is_removed_or_renamed():
    pinned = pinned_names()
    assert ("search result.results", "qualifiedName") in pinned
    assert sorted(pinned - present_names()) == [], "users rely on these: keep them working beside any new name"
