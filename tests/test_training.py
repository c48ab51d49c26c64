import json
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
from samples import KEY, folder_of_photos, photo, saved

import stegra
from stegra.nets.xunet import XuNet
from stegra.research.training import policy, run, stegot, xunet
from stegra.research.training.settings import PolicySettings, StegOTSettings, XuNetSettings
from stegra.support.checkpoints import Checkpoint


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = folder_of_photos(tmp_path_factory.mktemp("training") / "photos", 4, 96)
    for name in ("0 bad.png", "01 bad.png", "bad.png"):
        (folder / name).write_bytes(b"not an image")
    return folder


@pytest.mark.parametrize(
    ("options", "format"), [("--method ppo", "PNG"), ("--method learned", "PNG"), ("--method learned --jpeg", "JPEG")]
)
def test_a_trained_policy_hides(photos, command, tmp_path, options, format):
    facts = json.loads(
        command("train", "policy", photos, *options.split(), "--episodes", 20, "-o", "run", "--json").stdout
    )
    assert "kl" in facts["curves"][-1]
    assert {"curves.csv", "curves.png"} < {path.name for path in (tmp_path / "run").iterdir()}
    stego = stegra.hide(saved(photo(), format), "x", KEY, options.split()[1], weights=facts["weights"])
    assert stegra.reveal(stego.data, KEY).text == "x"


@pytest.mark.parametrize(
    ("module", "settings", "longer"),
    [
        (policy, PolicySettings(episodes=12, period=4), {"episodes": 16}),
        (policy, PolicySettings(method="learned", episodes=24, period=8), {"episodes": 32}),
        (xunet, XuNetSettings(steps=3, pairs=2, crop=32), {"steps": 4}),
    ],
    ids=["ppo", "learned", "xunet"],
)
def test_an_interrupted_run_ends_as_an_unbroken_one_does_and_can_go_further(
    photos, tmp_path, monkeypatch, module, settings, longer
):
    whole, save = module.train(photos, tmp_path / "whole", settings), run.Run._save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(run, "_SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(run.Run, "_save", save_and_stop)
        module.train(photos, tmp_path / "broken", settings)
    assert Checkpoint.load(tmp_path / "broken/state.safetensors", "training").facts["step"] == 1
    assert module.train(photos, tmp_path / "broken", settings).identity() == whole.identity()
    extended = module.train(photos, tmp_path / "broken", replace(settings, **longer))
    assert extended.facts["curves"][:3] == whole.facts["curves"]
    assert (len(extended.facts["curves"]), extended.identity() == whole.identity()) == (4, False)
    for other, reason in ((settings, "longer run"), (replace(settings, seed=1, **longer), "other settings")):
        with pytest.raises(stegra.InputError, match=reason):
            module.train(photos, tmp_path / "broken", other)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(seconds=0)
    monkeypatch.setattr(run, "time", SimpleNamespace(monotonic=lambda: clock.seconds))
    return clock


def test_slow_curves_neither_overrun_the_budget_nor_use_it_up(tmp_path, clock):
    def examine():
        clock.seconds += 5
        return {}

    training, steps = run.Run(XuNetSettings(minutes=5), tmp_path), 0
    for _ in training.steps(1, XuNet(), examine=examine):
        clock.seconds += 1
        steps += 1
    assert 300 <= clock.seconds <= 310
    assert 265 <= steps == training.curves[-1]["step"]


def test_a_run_follows_the_clock_and_has_usable_weights_all_along(photos, tmp_path, monkeypatch, clock):
    rates, descend = [], run.Run.descend

    def watched(self, loss, optimiser):
        clock.seconds += 3
        rates.append(optimiser.param_groups[0]["lr"])
        if len(rates) == 25:
            assert XuNet.load(tmp_path / run.WEIGHTS).classes.weight.any()
        descend(self, loss, optimiser)

    monkeypatch.setattr(run.Run, "descend", watched)
    weights = xunet.train(photos, tmp_path, XuNetSettings(minutes=2, steps=2, pairs=2, crop=32))
    assert (len(rates), weights.facts["seconds"]) == (40, 120)
    assert rates[20] == pytest.approx(XuNetSettings.learning_rate / 2, rel=0.01)
    assert rates[-1] < rates[20] / 50
    assert weights.arrays["classes.weight"].dtype == "float16"


def test_the_published_architecture_learns_and_says_that_it_has_no_key(photos, tmp_path):
    assert StegOTSettings(shortcut=False).preset == "paper"
    curves = stegot.train(
        photos, tmp_path, StegOTSettings(shortcut=False, preset="small", steps=10, batch=1, learning_rate=5e-3)
    ).facts["curves"]
    assert curves[-1]["stego_psnr"] > curves[0]["stego_psnr"] + 0.3
    stego = stegra.hide_image(photo(), photo("chelsea", (90, 70)), KEY, "stegot", weights=tmp_path / run.WEIGHTS)
    assert any("neither scrambled nor encrypted" in note for note in stego.notes)
    assert stegra.reveal_image(stego.data, KEY, weights=tmp_path / run.WEIGHTS).size == (90, 70)


def test_a_user_s_own_stegot_model_is_needed_to_reveal(photos, tmp_path):
    stegot.train(photos, tmp_path, StegOTSettings(steps=2, batch=1, mcot=False))
    weights = tmp_path / run.WEIGHTS
    stego = stegra.hide_image(photo(), photo("chelsea"), KEY, "stegot", weights=weights)
    assert stegra.compare(photo("chelsea"), stegra.reveal_image(stego.data, KEY, weights=weights)).psnr > 30
    with pytest.raises(stegra.InputError, match="other StegOT weights"):
        stegra.reveal_image(stego.data, KEY)
    with pytest.raises(stegra.InputError, match="stegot weights, not ppo"):
        stegra.hide(photo(), "x", KEY, "ppo", weights=weights)


RANKS = """
import os, sys
from pathlib import Path
from stegra.research.training import policy, stegot, xunet
from stegra.research.training.settings import *

for number, (module, settings) in enumerate([
    (xunet, XuNetSettings(steps=3, pairs=2, crop=32)),
    (policy, PolicySettings(episodes=12, period=4)),
    (policy, PolicySettings(method="learned", episodes=12, period=6)),
    (stegot, StegOTSettings(steps=2, batch=1)),
]):
    with open(f"rank{os.environ['RANK']}", "a") as file:
        print(module.train(Path(sys.argv[1]), Path(str(number)), settings).identity().hex(), file=file)
"""


def test_two_processes_end_with_equal_weights(photos, tmp_path):
    (tmp_path / "ranks.py").write_text(RANKS)
    launch = "-m torch.distributed.run --nproc-per-node 2 --rdzv-backend c10d"
    launch += " --rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1 ranks.py"
    done = subprocess.run(
        [sys.executable, *launch.split(), photos], cwd=tmp_path, capture_output=True, text=True, timeout=400
    )
    assert done.returncode == 0, done.stderr
    first, second = ((tmp_path / f"rank{rank}").read_text().split() for rank in (0, 1))
    assert first == second
    assert len(set(first)) == 4
    assert policy.train(photos, tmp_path / "alone", PolicySettings(episodes=12, period=4)).identity().hex() != first[1]
