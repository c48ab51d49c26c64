"""What every training command shares: devices and processes, seeds, progress, curves and resumable checkpoints."""

import atexit
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from accelerate import Accelerator, PartialState
from torch import Tensor, nn

from stegra.errors import InputError, OutputError
from stegra.nets import from_arrays, to_arrays
from stegra.nets.devices import has_bfloat16
from stegra.research.training.settings import Settings, TimedSettings
from stegra.support import output, progress
from stegra.support.checkpoints import Checkpoint
from stegra.support.tables import as_csv

WEIGHTS = "weights.safetensors"
_STATE = "state.safetensors"
_SECONDS_BETWEEN_SAVES = 60
_POINTS = 100  # on a curve
_MOST_EXAMINING = 0.1  # of a time budget; past it, the curves get fewer points
_LONGER_THAN_ANY = 10**9
_FLOOR = 1e-6
_LENGTHS = ("steps", "episodes", "minutes")


class Memory(Protocol):
    """State that a run needs to go on, besides its model and its optimisers."""

    def arrays(self) -> dict[str, np.ndarray]: ...

    def restore(self, arrays: dict[str, np.ndarray]) -> None: ...


class Run:
    """One training run, kept in a folder. Started again, it goes on where it stopped, and may be made longer."""

    def __init__(self, settings: Settings, folder: Path, memories: Sequence[Memory] = ()) -> None:
        self.settings, self.folder, self.memories = settings, folder, memories
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.accelerator = Accelerator(
            cpu=device.type == "cpu", mixed_precision="bf16" if has_bfloat16(device) else "no"
        )
        atexit.register(PartialState().destroy_process_group)  # its threads can abort an interpreter that is ending
        self.device = self.accelerator.device
        self.curves: list[dict[str, float]] = []
        self.total: float = _LONGER_THAN_ANY
        """The run's length in steps. Under a time budget it is an estimate, which each step renews."""
        self._budget = 60 * settings.minutes if isinstance(settings, TimedSettings) else 0
        self._logged: dict[str, list[Tensor]] = defaultdict(list)
        self._seconds = 0.0
        self._is_prepared = False
        output.make_folder(folder)
        if (folder / WEIGHTS).exists() and not (folder / _STATE).exists():
            raise OutputError(f"{folder / WEIGHTS} exists", "choose another folder with -o")
        torch.manual_seed(settings.seed)  # every process starts from the same weights

    def prepare(self, module: nn.Module) -> nn.Module:
        """On the device, in mixed precision where that is fast, and with gradients shared among the processes."""
        self._is_prepared = True
        return self.accelerator.prepare(module)

    def steps(
        self,
        total: int,
        model: nn.Module,
        *optimisers: torch.optim.Optimizer,
        weights: Callable[[], Checkpoint] | None = None,
        examine: Callable[[], dict[str, float]] = dict,
    ) -> Iterator[tuple[int, np.random.Generator]]:
        """Each step that is still to do, with randomness that depends on the seed, the step and the process alone.

        `weights` are written whenever the state is. `examine` gives more figures for each point of the curves.
        """
        step = self._resume(total, model, optimisers)
        saved = counted = time.monotonic()
        examining = 0.0
        done = self._share_done(step, total)
        point = _point(done)
        with progress.bar(self.accelerator.is_main_process, total=_POINTS, initial=point, smoothing=0) as bar:
            while done < 1:
                yield step, self.random(step)
                now = time.monotonic()
                self._seconds += now - counted
                counted = now
                step += 1
                done = self._share_done(step, total)
                is_too_costly = self._budget and examining > _MOST_EXAMINING * self._seconds
                if done < 1 and (_point(done) == point or is_too_costly):
                    continue
                self._add_point(step, examine())
                examining += time.monotonic() - now
                bar.set_postfix(self.curves[-1], refresh=False)
                bar.update(_point(done) - point)
                point = _point(done)
                if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES or done >= 1:
                    self._save(step, model, optimisers, weights)
                    saved = time.monotonic()

    def _add_point(self, step: int, examined: dict[str, float]) -> None:
        means = {name: float(torch.stack(values).mean()) for name, values in self._logged.items()}
        figures = {name: round(value, 5) for name, value in (means | examined).items()}
        self.curves.append({"step": step, **figures})
        self._logged.clear()

    def _share_done(self, steps: int, total: int) -> float:
        """Of the run, after so many steps. All processes go by their mean time, so that they stop together."""
        if not self._budget:
            self.total = total
            return steps / total if total else 1
        if self.accelerator.num_processes > 1:
            seconds = torch.tensor(self._seconds, dtype=torch.float64, device=self.device)
            self._seconds = float(self.accelerator.reduce(seconds, "mean"))
        done = self._seconds / self._budget
        self.total = steps / done if done else _LONGER_THAN_ANY
        return done

    def random(self, step: int) -> np.random.Generator:
        """A step's own generator. It seeds torch's too."""
        random = np.random.default_rng([self.settings.seed, step, self.accelerator.process_index])
        torch.manual_seed(random.integers(1 << 62))
        return random

    def log(self, **values: float | Tensor) -> None:
        """Tensors stay where they are until the next point, so that no step waits for the device."""
        for name, value in values.items():
            self._logged[name].append(torch.as_tensor(value, dtype=torch.float64).detach())

    def descend(self, loss: Tensor, *optimisers: torch.optim.Optimizer, clip: float | None = None) -> None:
        """One update, with the gradients averaged over the processes."""
        for optimiser in optimisers:
            optimiser.zero_grad()
        self.accelerator.backward(loss)
        moved = [p for o in optimisers for group in o.param_groups for p in group["params"] if p.grad is not None]
        if not self._is_prepared:
            self.average([parameter.grad for parameter in moved])
        if clip:
            nn.utils.clip_grad_norm_(moved, clip, foreach=True)
        for optimiser in optimisers:
            optimiser.step()

    def average(self, tensors: list[Tensor]) -> None:
        """In place, over the processes."""
        if self.accelerator.num_processes > 1 and tensors:
            mean = self.accelerator.reduce(torch.cat([tensor.flatten() for tensor in tensors]), "mean")
            for tensor, part in zip(tensors, mean.split([tensor.numel() for tensor in tensors]), strict=True):
                tensor.copy_(part.view(tensor.shape))

    def finish(self, weights: Checkpoint) -> Checkpoint:
        """Write the weights, with the settings and curves in them, and the curves as a table and a figure."""
        weights = self._described(weights)
        if self.accelerator.is_main_process:
            from stegra.research import figures

            weights.save(self.folder / WEIGHTS)
            if self.curves:
                output.write(self.folder / "curves.png", figures.curves({"": self.curves}), force=True)
        self.accelerator.wait_for_everyone()
        return weights

    def saved_model(self) -> dict[str, np.ndarray]:
        """The arrays of the model that this run will resume. A new run has none."""
        return self._saved.part("model.") if self._saved else {}

    @cached_property
    def _saved(self) -> Checkpoint | None:
        exists = (self.folder / _STATE).exists()
        self.accelerator.wait_for_everyone()
        if not exists:
            return None
        saved = Checkpoint.load(self.folder / _STATE, "training")
        # A setting that is newer than the run counts as its default.
        earlier = asdict(type(self.settings)()) | saved.facts["settings"]
        if _but_the_length(earlier) != _but_the_length(asdict(self.settings)):
            raise InputError(f"{self.folder} holds a run with other settings", "choose another folder with -o")
        return saved

    def _described(self, weights: Checkpoint) -> Checkpoint:
        facts = {"settings": asdict(self.settings), "seconds": round(self._seconds), "curves": self.curves}
        return replace(weights, facts=weights.facts | facts)

    def _save(
        self,
        step: int,
        model: nn.Module,
        optimisers: tuple[torch.optim.Optimizer, ...],
        weights: Callable[[], Checkpoint] | None,
    ) -> None:
        if not self.accelerator.is_main_process:
            return
        arrays = {f"model.{name}": array for name, array in to_arrays(model).items()}
        for index, optimiser in enumerate(optimisers):
            for parameter, state in optimiser.state_dict()["state"].items():
                arrays |= {f"optimiser{index}.{parameter}.{name}": value.cpu().numpy() for name, value in state.items()}
        for index, memory in enumerate(self.memories):
            arrays |= {f"memory{index}.{name}": array for name, array in memory.arrays().items()}
        facts = {"step": step, "settings": asdict(self.settings), "seconds": self._seconds, "curves": self.curves}
        Checkpoint("training", arrays, facts).save(self.folder / _STATE)
        output.write(self.folder / "curves.csv", as_csv(self.curves), force=True)
        if weights:
            self._described(weights()).save(self.folder / WEIGHTS)

    def _resume(self, total: int, model: nn.Module, optimisers: tuple[torch.optim.Optimizer, ...]) -> int:
        saved = self._saved
        if saved is None:
            return 0
        if not self._budget and saved.facts["step"] > total:
            raise InputError(f"{self.folder} holds a longer run than this", "choose another folder with -o")
        for index, memory in enumerate(self.memories):
            memory.restore(saved.part(f"memory{index}."))
        from_arrays(model, saved.part("model."))
        for index, optimiser in enumerate(optimisers):
            state: dict[int, dict[str, Tensor]] = defaultdict(dict)
            for path, array in saved.part(f"optimiser{index}.").items():
                parameter, name = path.split(".")
                state[int(parameter)][name] = torch.tensor(array)
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        self.curves, self._seconds = saved.facts["curves"], saved.facts["seconds"]
        return saved.facts["step"]


def _but_the_length(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in _LENGTHS}


def _point(done: float) -> int:
    return int(_POINTS * min(done, 1))


def anneal(optimiser: torch.optim.Optimizer, step: int, total: float) -> None:
    """Warm up, then follow a cosine from each group's "peak" learning rate down to the floor."""
    share = min((step + 1) / min(100, total / 10), 1) * (1 + np.cos(np.pi * step / total)) / 2
    for group in optimiser.param_groups:
        group["lr"] = float(_FLOOR + (group["peak"] - _FLOOR) * share)


def is_first_process() -> bool:
    return PartialState().is_main_process
