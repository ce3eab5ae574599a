"""Faults strike a study that is replacing earlier results. SFM_FAULT_ROUNDS tries more moments."""

import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RUN = Path("results/crowd/grid/np30_it20_seed0")
TRAJECTORY, STATISTICS = RUN / "trajectory.parquet", RUN / "statistics.parquet"
ROUNDS = int(os.environ.get("SFM_FAULT_ROUNDS", 1))
PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]


@pytest.fixture(scope="module")
def snakemake(tmp_path_factory):
    """Runs the study on a Python that loads the saboteur, and waits for jobs that outlive Snakemake too."""
    home = tmp_path_factory.mktemp("python")
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    shutil.copy(Path(__file__).with_name("saboteur.py"), packages)
    (packages / "start.pth").write_text(
        f"{ROOT}\n{sysconfig.get_path('purelib')}\nimport saboteur; saboteur.arm()\n"
    )

    def run(folder, *arguments, tau=0.6, fault="", at="", within=()):
        config = f"crowd={{warm_up: 1, scenario: {{parameters: {{tau: {tau}}}}}}}"
        study = [
            STATISTICS,
            "--snakefile",
            ROOT / "Snakefile",
            "-j1",
            *arguments,
            "--config",
            "studies=[]",
            config,
        ]
        moments = folder.with_suffix(".moments")
        moments.write_text("")
        return subprocess.run(
            [*within, home / "bin/python", "-m", "snakemake", *study],
            cwd=folder,
            env=os.environ | {"MOMENTS": str(moments), "FAULT": fault, "STRIKE_AT": str(at)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    return run


def output_of(done):
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def earlier(snakemake, tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    output_of(snakemake(folder, tau=0.5))
    return folder


@pytest.fixture(scope="module")
def undisturbed(snakemake, earlier):
    folder = shutil.copytree(earlier, earlier.with_name("undisturbed"))
    output_of(snakemake(folder))
    assert all(results(folder)[name] != results(earlier)[name] for name in (TRAJECTORY.name, STATISTICS.name))
    return folder


@pytest.fixture
def study(earlier, tmp_path):
    return shutil.copytree(earlier, tmp_path / "study")


def results(folder):
    found = {path.name: path.read_bytes() for path in (folder / RUN).glob("[!.]*")}
    return found | {"summary.json": json.loads(found["summary.json"]) | {"step_seconds": None}}


def moments_of(who, folder):
    return [at for at, actor in enumerate(folder.with_suffix(".moments").read_text().split()) if actor in who]


def finished_files(study, earlier):
    """The first output of each job that has a new receipt, with its inode, which a rerun would change."""
    receipts = {path: RUN / f".{path.name}.receipt" for path in (TRAJECTORY, STATISTICS)}
    return {
        path: (study / path).stat().st_ino
        for path, receipt in receipts.items()
        if (study / receipt).exists() and (study / receipt).read_text() != (earlier / receipt).read_text()
    }


def assert_each_result_is_old_or_new(study, earlier, undisturbed):
    found = results(study)
    for name, old in results(earlier).items():
        assert found[name] in (old, results(undisturbed)[name]), name


def assert_same(study, undisturbed):
    assert results(study) == results(undisturbed)
    assert sorted(os.listdir(study / RUN)) == sorted(os.listdir(undisturbed / RUN))  # noqa: PTH208


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("fault", ["kill_job", "kill_snakemake", "kill_all", "ctrl_c"])
def test_a_study_recovers_from_a_fault_at_a_random_moment(
    snakemake, study, earlier, undisturbed, fault, seed
):
    who = ("job", "snakemake") if fault == "kill_all" else ("job",)
    at = random.Random(f"{fault} {seed}").choice(moments_of(who, undisturbed))
    assert snakemake(study, fault=fault, at=at).returncode != 0
    assert_each_result_is_old_or_new(study, earlier, undisturbed)
    finished = finished_files(study, earlier)

    if fault in ("kill_snakemake", "kill_all"):
        shutil.rmtree(study / ".snakemake")
    output_of(snakemake(study))
    assert_same(study, undisturbed)
    assert finished.items() <= finished_files(study, earlier).items()


def test_a_full_disk_keeps_the_earlier_result_until_there_is_room(snakemake, study, earlier, undisturbed):
    if not shutil.which("unshare") or subprocess.run([*PRIVATE_MOUNTS, "true"]).returncode:
        pytest.skip("a small disk needs a mount namespace")
    on_a_small_disk = """
        mkdir ../disk && mount -t tmpfs -o size=4m tmpfs ../disk && cp -a . ../disk && cd ../disk || exit
        "$@"; status=$?
        rm -r ballast ../study && cp -a . ../study; exit $status
    """
    within = [*PRIVATE_MOUNTS, "sh", "-c", on_a_small_disk, "sh"]
    # At its first moment the job has yet to check the free space, and would refuse to start.
    done = snakemake(study, fault="fill_disk", at=moments_of(["job"], undisturbed)[1], within=within)
    assert done.returncode != 0
    assert f"sfm: {TRAJECTORY} was not made: [Errno 28]" in done.stdout, done.stdout
    assert results(study) == results(earlier)

    output_of(snakemake(study))
    assert_same(study, undisturbed)


def test_a_truncated_file_is_made_again_before_it_is_used(snakemake, undisturbed, tmp_path):
    study = shutil.copytree(undisturbed, tmp_path / "study")
    os.truncate(study / TRAJECTORY, (study / TRAJECTORY).stat().st_size // 2)
    (study / STATISTICS).unlink()
    shutil.rmtree(study / ".snakemake")
    assert f"{TRAJECTORY}: damaged" in output_of(snakemake(study))
    assert_same(study, undisturbed)


def test_two_runs_at_once_share_a_cold_kernel_cache(tmp_path):
    def start(name):
        command = [sys.executable, "-m", "sfm", "run", "30", "20", "--variant", "baseline", "--out", name]
        environment = os.environ | {"SFM_CACHE_DIR": str(tmp_path / "cache")}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, cwd=tmp_path, env=environment, text=True, **pipes)

    def said(process):
        output, _ = process.communicate()
        assert process.returncode == 0, output
        return output

    first, second = start("first"), start("second")
    assert "compiling" in said(first) + said(second)
    assert "compiling" not in said(start("later"))
    made = [path.read_bytes() for path in tmp_path.glob("*/trajectory.parquet")]
    assert made == 3 * made[:1] != []
