"""The study's config: what it expands to, and what it refuses."""

import pytest

from sfm.errors import InputError
from sfm.spec.study.config import DEFAULTS, load_config
from sfm.spec.study.walkway import Cell


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def loaded(text, *settings):
        (tmp_path / "mine.yaml").write_text(text)
        return load_config([DEFAULTS, "mine.yaml"], settings)

    return loaded


@pytest.mark.parametrize("name", ["config.yaml", "quick.yaml"])
def test_every_cell_of_a_shipped_config_is_a_valid_job(name):
    config = load_config([DEFAULTS, DEFAULTS.with_name(name)])
    for study in (config.scaling, config.crowd):
        assert [study.job(cell).scenario.n_p for cell in study.cells()] == [
            cell.n_p for cell in study.cells()
        ]


def test_later_layers_replace_single_keys_in_any_letter_case(load):
    config = load("Crowd: {N_P: 1e3, n_iter: 700}", "crowd={n_iter: 8e2}")
    assert (config.crowd.n_p, config.crowd.n_iter) == ([1000], 800)
    assert config.crowd.seeds == load_config([DEFAULTS]).crowd.seeds


def test_each_cell_runs_or_is_listed_with_its_reason(load):
    scaling = load(
        """
        scaling:
          {n_p: [10, 100], n_iter: 10, variants: [numpy, simd], threads: [1, 2, 4], cores: 2,
           max_work: {numpy: 1e3}, min_threaded_work: 1e4,
           fixed_density: {n_p: 1e6, n_iter: 1, variants: [grid, simd]}}
        """
    ).scaling
    assert [cell.folder for cell in scaling.cells()] == [
        "numpy/np10_it10_seed0",
        "simd/np10_it10_seed0",
        "simd/np100_it10_seed0",
        "simd/np100_it10_seed0_threads2",
        "grid/np1000000_it1_seed0_density0.3",
        "grid/np1000000_it1_seed0_density0.3_threads2",
    ]
    reasons = {(row["variant"], row["n_p"], row["threads"]): row["reason"] for row in scaling.skipped()}
    assert len(reasons) == 18 - 6
    assert "max_work" in reasons["numpy", 100, 1] and "max_work" in reasons["simd", 10**6, 1]
    assert "one thread" in reasons["numpy", 10, 2]
    assert "min_threaded_work" in reasons["simd", 10, 2]
    assert "2 cores" in reasons["simd", 100, 4]


@pytest.mark.parametrize(
    "cell", [Cell("grid", 5, 7, 0), Cell("simd32", 1, 2, 3, 0.001, 16), Cell("a", 1, 1, 1, 2.0)]
)
def test_a_cell_is_known_by_its_folder(cell):
    assert Cell.named(*cell.folder.split("/")) == cell


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("scalling: {}", ["scalling", "did you mean 'scaling'"]),
        ("studies: [crowds]", ["studies = 'crowds'", "did you mean 'crowd'"]),
        ("crowd:\n  n_iter: 500\n  n_iter: 600", ["line 3", "duplicate key", "n_iter"]),
        ("crowd: {n_iter: 500, N_ITER: 600}", ["crowd.N_ITER = 600", "duplicate"]),
        ("crowd: {seeds: [1, 2, 1]}", ["crowd.seeds", "1 more than once"]),
        ("crowd: {seeds: []}", ["crowd.seeds = []"]),
        ("crowd: {n_p: [10, -5]}", ["crowd.n_p.1 = -5"]),
        ("crowd: {n_p: [2e7]}", ["crowd.n_p.0", "10000000"]),
        ("crowd: {n_p: [1.5]}", ["crowd.n_p.0 = 1.5"]),
        ("crowd: {n_iter: many}", ["crowd.n_iter = 'many'"]),
        ("crowd: {warm_up: .nan}", ["crowd.warm_up = nan"]),
        ("crowd: {n_iter: 10}", ["crowd.warm_up", "nothing to measure"]),
        ("crowd: {scenario: {record_every: 0}}", ["crowd.scenario.record_every = 0"]),
        ("crowd: {scenario: {n_p: 5}}", ["crowd.scenario.n_p = 5"]),
        ("crowd: {scenario: {parameters: {tua: 1}}}", ["crowd.scenario.parameters.tua", "'tau'"]),
        ("crowd: {scenario: {model: station}, variant: simd}", ["crowd.variant = 'simd'", "station"]),
        ("crowd: 3", ["crowd = 3", "mapping"]),
        ("crowd: {n_p: 1e7, n_iter: 1e9}", ["n_p = 10000000", "GB free"]),
        ("scaling: {variants: [smid]}", ["scaling.variants = 'smid'", "did you mean 'simd'"]),
        ("scaling: {max_work: {gird: 1}}", ["scaling.max_work = 'gird'"]),
        ("scaling: {repeats: true}", ["scaling.repeats = True"]),
        (f"scaling: {{n_p: {list(range(1, 300))}, n_iter: {list(range(1, 300))}}}", ["scaling", "100,000"]),
        ("scenarios: {names: [walkwya]}", ["scenarios.names = 'walkwya'", "did you mean 'walkway'"]),
        ("scenarios: {names: [walkway, a/walkway.yaml]}", ["share the folder"]),
        ("peers: {c_baseline: nowhere}", ["peers.c_baseline = 'nowhere'"]),
        ("peers: {jupedsim_dt: {social: 0.01}}", ["peers.jupedsim_dt.social", "social_force"]),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_bad_input_names_file_key_and_value(load, text, words):
    with pytest.raises(InputError) as refusal:
        load(text)
    assert str(refusal.value).startswith("mine.yaml")
    for word in words:
        assert word in str(refusal.value)


def test_the_layer_at_fault_is_named(load):
    with pytest.raises(InputError, match="^mine.yaml: crowd.n_iter = -1"):
        load("crowd: {n_iter: -1}", "scaling={seed: 2}")
    assert load("crowd: {n_iter: 10}", "crowd={warm_up: 1}").crowd.warm_up == 1
