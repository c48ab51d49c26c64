"""What every training command shares: devices and processes, seeds, progress, curves and resumable checkpoints."""

import atexit
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from accelerate import Accelerator, PartialState
from torch import Tensor, nn

from stegra.errors import InputError, OutputError
from stegra.nets import from_arrays, to_arrays
from stegra.research.training.settings import Settings
from stegra.support import output, progress
from stegra.support.checkpoints import Checkpoint
from stegra.support.tables import as_csv

WEIGHTS = "weights.safetensors"
_STATE = "state.safetensors"
_SECONDS_BETWEEN_SAVES = 60
_POINTS = 200  # on a curve


class Memory(Protocol):
    """State that a run needs to go on, besides its model and its optimisers."""

    def arrays(self) -> dict[str, np.ndarray]: ...

    def restore(self, arrays: dict[str, np.ndarray]) -> None: ...


class Run:
    """One training run, kept in a folder. Started again, it goes on where it stopped, and may be made longer."""

    def __init__(self, settings: Settings, folder: Path, memories: Sequence[Memory] = ()) -> None:
        self.settings, self.folder, self.memories = settings, folder, memories
        self.accelerator = Accelerator(cpu=not torch.cuda.is_available())
        atexit.register(PartialState().destroy_process_group)  # its threads can abort an interpreter that is ending
        self.device = self.accelerator.device
        self.curves: list[dict[str, float]] = []
        self._logged: dict[str, list[float]] = defaultdict(list)
        self._seconds = 0.0
        output.make_folder(folder)
        if (folder / WEIGHTS).exists() and not (folder / _STATE).exists():
            raise OutputError(f"{folder / WEIGHTS} exists", "choose another folder with -o")
        torch.manual_seed(settings.seed)  # every process starts from the same weights

    def steps(
        self, total: int, model: nn.Module, *optimisers: torch.optim.Optimizer
    ) -> Iterator[tuple[int, np.random.Generator]]:
        """Each step that is still to do, with randomness that depends on the seed, the step and the process alone."""
        first = self._resume(total, model, optimisers)
        saved = time.monotonic()
        with progress.bar(
            self.accelerator.is_main_process, iterable=range(first, total), initial=first, total=total, smoothing=0
        ) as bar:
            for step in bar:
                random = self.random(step)
                started = time.monotonic()
                yield step, random
                self._seconds += time.monotonic() - started
                if (step + 1) % max(total // _POINTS, 1) == 0 or step + 1 == total:
                    means = {name: round(float(np.mean(values)), 5) for name, values in self._logged.items()}
                    self.curves.append({"step": step + 1, **means})
                    self._logged.clear()
                    bar.set_postfix(means)
                    if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES or step + 1 == total:
                        self._save(step + 1, model, optimisers)
                        saved = time.monotonic()

    def random(self, step: int) -> np.random.Generator:
        """A step's own generator. It seeds torch's too."""
        random = np.random.default_rng([self.settings.seed, step, self.accelerator.process_index])
        torch.manual_seed(random.integers(1 << 62))
        return random

    def log(self, **values: float | Tensor) -> None:
        for name, value in values.items():
            self._logged[name].append(float(value.detach() if isinstance(value, Tensor) else value))

    def descend(self, loss: Tensor, *optimisers: torch.optim.Optimizer, clip: float | None = None) -> None:
        """One update, with the gradients averaged over the processes."""
        for optimiser in optimisers:
            optimiser.zero_grad()
        self.accelerator.backward(loss)
        moved = [p for o in optimisers for group in o.param_groups for p in group["params"] if p.grad is not None]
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
        facts = {"settings": asdict(self.settings), "seconds": round(self._seconds), "curves": self.curves}
        weights = replace(weights, facts=weights.facts | facts)
        if self.accelerator.is_main_process:
            from stegra.research import figures

            weights.save(self.folder / WEIGHTS)
            if self.curves:
                output.write(self.folder / "curves.png", figures.curves({"": self.curves}), force=True)
        self.accelerator.wait_for_everyone()
        return weights

    def _save(self, step: int, model: nn.Module, optimisers: tuple[torch.optim.Optimizer, ...]) -> None:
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

    def _resume(self, total: int, model: nn.Module, optimisers: tuple[torch.optim.Optimizer, ...]) -> int:
        exists = (self.folder / _STATE).exists()
        self.accelerator.wait_for_everyone()
        if not exists:
            return 0
        saved = Checkpoint.load(self.folder / _STATE, "training")
        if _but_the_length(saved.facts["settings"]) != _but_the_length(asdict(self.settings)):
            raise InputError(f"{self.folder} holds a run with other settings", "choose another folder with -o")
        if saved.facts["step"] > total:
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
    return {name: value for name, value in settings.items() if name not in ("steps", "episodes")}


def anneal(optimiser: torch.optim.Optimizer, step: int, total: int, floor: float = 1e-6) -> None:
    """Warm up, then follow a cosine from each group's "peak" learning rate to `floor`."""
    share = min((step + 1) / min(100, total / 10), 1) * (1 + np.cos(np.pi * step / total)) / 2
    for group in optimiser.param_groups:
        group["lr"] = float(floor + (group["peak"] - floor) * share)


def is_first_process() -> bool:
    return PartialState().is_main_process
