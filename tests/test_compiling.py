"""Our cache stands on numba's private parts. These tests say whether a new numba still has them."""

import os
import resource
import subprocess
import sys

import pytest

KERNEL = """
from stegra.support.compiling import kernel

@kernel
def twice(x):
    return 2 * x

print(twice(21), sum(twice.dispatcher.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "twice.py").write_text(KERNEL)

    def run(**options):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(
            [sys.executable, "-B", tmp_path / "twice.py"], env=environment, capture_output=True, text=True, **options
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    return run


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_an_emptied_cache_file_is_written_again(run, tmp_path, pattern):
    assert run() == ["42", "0"]
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(b"")
    assert [run(), run()] == [["42", "0"], ["42", "1"]]


def test_a_full_disk_only_costs_the_cache(run):
    assert run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))) == ["42", "0"]
