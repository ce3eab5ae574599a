"""Reading YAML within limits, and dotted keys."""

import pytest

from sfm.errors import InputError
from sfm.spec import documents
from sfm.spec.documents import MAX_BYTES, MAX_DEPTH, parse_settings, read_document, with_overrides


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "given.yaml").write_bytes(text.encode("latin-1"))
        return read_document(tmp_path / "given.yaml")

    return read_text


def nested(levels, core="1"):
    return "[" * levels + core + "]" * levels


def chain(first, following, count):
    """Lines that each repeat the one before wherever `following` has a star."""
    lines = [f"a{n + 1}: &a{n + 1} {following.replace('*', f'*a{n}')}" for n in range(count)]
    return "\n".join([f"a0: &a0 {first}", *lines])


def test_numbers_are_read_as_people_mean_them(read):
    assert read("a: 1e5\nb: 010\nc: 1_000\nd: .5\ne: no") == {
        "a": 1e5,
        "b": 10,
        "c": 1000,
        "d": 0.5,
        "e": "no",
    }


def test_aliases_and_merges_work(read):
    assert read("a: &a {x: 1}\nb: {<<: *a, y: 2}")["b"] == {"x": 1, "y": 2}


def test_a_file_of_comments_is_an_empty_mapping(read):
    assert read("# nothing yet\n") == {}


BAD_DOCUMENTS = {
    "duplicate key": ("n_p: 1\nn_p: 2", 'line 2: .*duplicate key "n_p" with value "2"'),
    "nested duplicate": ("a:\n  b: 1\n  b: 2", 'line 3: .*duplicate key "b"'),
    "no colon": ("a: 1\nb 2\n\nc: 3", "line 2: .*expected ':'"),
    "no mapping": ("n_p = 1", "key: value"),
    "tab": ("a:\n\tb: 1", r"line 2: .*\\t"),
    "two documents": ("a: 1\n---\na: 2", "line 2: expected a single document"),
    "not UTF-8": ("a: café!", "not UTF-8"),
    "impossible date": ("a: 2020-13-45", "month"),
    "impossible tag": ("a: !!bool perhaps", "perhaps"),
    "future version": ("%YAML 1.3\n---\na: 1", "version"),
    "Python object": ("a: !!python/name:os.getcwd", "python/name"),
    "too large": ("#" * (MAX_BYTES + 1), "limit of 2,000,000 bytes"),
    "too deep": (f"a: {nested(MAX_DEPTH)}", "limit of 20 levels"),
    "far too deep": (f"a: {nested(100_000)}", "limit of 20 levels"),
    "too deep by aliases": (chain("[1]", nested(18, "*"), 80), "limit of 20 levels"),
    "alias bomb": (chain("[1]", "[*, *, *, *, *, *, *, *, *]", 15), "limit of 100,000 values"),
    "merge bomb": (chain("{x: 1}", "{<<: [*, *, *, *, *, *, *, *, *]}", 8), "limit of 100,000 values"),
    "endless alias": ("a: &a [*a]", "limit of 100,000 values"),
}


@pytest.mark.parametrize("case", BAD_DOCUMENTS)
def test_a_bad_document_is_refused(read, case):
    text, problem = BAD_DOCUMENTS[case]
    with pytest.raises(InputError, match=f"given.yaml.*{problem}"):
        read(text)


def test_the_limits_themselves_are_allowed(read, monkeypatch):
    assert list(read(f"a: &a {nested(MAX_DEPTH - 2)}\nb: [*a]")) == ["a", "b"]
    monkeypatch.setattr(documents, "MAX_VALUES", 6)
    assert read("a: [1, 2, 3]") == {"a": [1, 2, 3]}
    with pytest.raises(InputError, match="limit of 6 values"):
        read("a: [1, 2, 3, 4]")


def test_settings_are_yaml():
    settings = ["a.b = 1e3", "c={x: [1, true]}", "d=x=y"]
    assert parse_settings(settings) == {"a.b": 1000, "c": {"x": [1, True]}, "d": "x=y"}


def test_an_override_changes_neither_the_original_nor_an_alias():
    shared = {"x": 1}
    changed = with_overrides({"A": shared, "b": shared}, {"a.X": 2, "c.d": 3})
    assert changed == {"A": {"x": 2}, "b": {"x": 1}, "c": {"d": 3}}
    assert shared == {"x": 1}


def test_an_item_of_a_list_is_picked_by_position_or_name():
    document = {"crowds": [{"name": "a"}, {"name": "b"}]}
    changed = with_overrides(document, {"crowds.0.count": 1, "crowds.b.count": 2})
    assert changed == {"crowds": [{"name": "a", "count": 1}, {"name": "b", "count": 2}]}
    with pytest.raises(InputError, match="crowds.c.count: the list has no item 'c'"):
        with_overrides(document, {"crowds.c.count": 1})
