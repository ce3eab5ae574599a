"""sfm from a wheel and from a git URL, in a new environment that borrows only the dependencies."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from sfm.errors import InputError
from sfm.spec.documents import read_document
from sfm.spec.study.config import as_yaml
from sfm.spec.study.folder import make_study_folder

ROOT = Path(__file__).parents[2]
PROJECT = ["sfm", "workflow", "config", "Snakefile", "pyproject.toml", "requirements.lock", "README.md"]
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
TINY = {"studies": ["scenarios"], "scenarios": {"names": ["few.yaml"]}}


def call(*command, cwd, **environment):
    inherited = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=inherited | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """It holds the working tree as a git repository."""
    home = tmp_path_factory.mktemp("installed") / "chez Zoë"
    repository = home / "repository"
    repository.mkdir(parents=True)
    call("cp", "-R", *PROJECT, ".gitignore", repository, cwd=ROOT)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], [*author, "commit", "--message", "Copy"]):
        call("git", *words, cwd=repository)
    return home


def files_of(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.parent.name != "__pycache__")
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


@pytest.fixture(params=["wheel", "git"])
def installed(request, home):
    """The read-only package. Both kinds take the same place in turn, so that kernels compile once."""
    environment, source = home / "environnement isolé", f"git+{(home / 'repository').as_uri()}"
    if request.param == "wheel":
        call(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=home / "repository")
        (source,) = home.glob("repository/dist/*.whl")
    venv.create(environment, symlinks=True)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [environment / "bin/python", "-m", "pip", "install", "--ignore-installed", "--no-compile"]
    call(*pip, *OFFLINE, source, cwd=home)
    call("chmod", "-R", "a-w", environment, cwd=home)
    yield packages / "sfm"
    call("chmod", "-R", "u+w", environment, cwd=home)
    shutil.rmtree(environment)


def test_a_new_study_folder_runs_and_is_archived(installed, home, tmp_path):
    programs, study, before = installed.parents[3] / "bin", tmp_path / "étude n° 1", files_of(installed)
    call(programs / "sfm", "init", study, cwd=tmp_path)
    assert (study / "config/quick.yaml").read_bytes() == (ROOT / "config/quick.yaml").read_bytes()
    assert all(path.stat().st_mode & 0o200 for path in study.rglob("*"))

    config = study / "config/config.yaml"
    config.write_text(as_yaml(read_document(config) | TINY))
    (study / "few.yaml").write_text("n_p: 5\nn_iter: 10\n")
    cache = {"SFM_CACHE_DIR": str(home / "kernel cache")}
    call(programs / "python", "-m", "snakemake", "-j8", cwd=study, **cache)
    assert "<td>few</td>" in (study / "results/report/report.html").read_text("utf-8")

    call(programs / "sfm", "archive", cwd=study)
    (archive,) = study.glob("archives/*.zip")
    with zipfile.ZipFile(archive) as packed:
        source = {name[7:]: packed.read(name) for name in packed.namelist() if name.startswith("source/")}
    committed = call("git", "ls-files", *PROJECT, cwd=home / "repository").split()
    assert source == {name: (home / "repository" / name).read_bytes() for name in committed}
    assert files_of(installed) == before


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/quick.yaml").write_text("mine")
    with pytest.raises(InputError, match="quick.yaml: exists already"):
        make_study_folder(tmp_path)
    with pytest.raises(InputError, match="quick.yaml: is a file, not a folder"):
        make_study_folder(tmp_path / "config/quick.yaml")
    assert files_of(tmp_path) == {"config/quick.yaml": b"mine"}
