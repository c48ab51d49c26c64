import gc
import os

import pytest
from click.testing import CliRunner

from stegra.cli import verbs

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test processes already fill the cores
gc.set_threshold(100_000)  # as the command does: with torch loaded, each full collection is slow


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the stegra command in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STEGRA_PASSPHRASE", "correct horse")

    def run(*arguments, status=0, **options):
        result = CliRunner().invoke(verbs, [str(argument) for argument in arguments], catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result

    return run
