"""Measure the methods that hide a picture. In each folder, each image is the cover of the next."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path

from stegra.errors import StegoError
from stegra.imaging import view
from stegra.imaging.picture import Picture
from stegra.imaging.source import file_bytes
from stegra.research.evaluation import detecting, pairs, trials
from stegra.research.evaluation.detecting import COVER, STEGO, Extractor, Pair
from stegra.research.evaluation.findings import Condition, Example, Failure, Findings, Measurement, Setup
from stegra.research.evaluation.picture_arms import PictureArm
from stegra.research.evaluation.picture_trials import Measuring
from stegra.research.evaluation.trials import Outcome, Trial
from stegra.research.sample import Sample


def measure(setup: Setup, arms: Mapping[str, PictureArm]) -> Findings:
    jobs = _jobs(setup, arms)
    places = trials.run(jobs, setup.cache, setup.cluster)
    findings = Findings()
    usable: dict[Condition, list[Pair]] = defaultdict(list)
    for job, job_places in zip(jobs, places, strict=True):
        cover = job[0].paths[0]
        image = setup.name_of(cover)
        for method, place in zip(arms, job_places, strict=True):
            condition = Condition(method, set=cover.parent.resolve().name)
            outcome = Outcome.load(place)
            if outcome.error:
                findings.failures.append(Failure(image, outcome.error, condition))
                continue
            findings.measurements.append(Measurement(condition, image, outcome.figures))
            findings.pairs[COVER, image, COVER] = findings.pairs[pairs.folder_for(condition), image, STEGO] = place
            usable[condition].append(Pair(image, pairs.without_files(outcome.arrays)))
            if job is jobs[0]:
                findings.examples.append(Example(method, outcome.arrays, arms[method].curves()))
    findings.conditions = list(usable)
    for condition, members in usable.items():
        findings.detections += detecting.detections(setup.detectors, condition, members, setup.study.seed)
    return findings


def _jobs(setup: Setup, arms: Mapping[str, PictureArm]) -> list[list[Trial]]:
    study = setup.study
    numbered: list[tuple[int, tuple[Path, Path]]] = []
    for _, group in groupby(sorted(setup.paths, key=lambda path: (path.parent, path.name)), lambda path: path.parent):
        members = list(group)
        numbered += list(enumerate(zip(members, members[1:] + members[:1], strict=True)))[: study.limit or None]
    probes = _probes([pair for _, pair in numbered])
    extractor = Extractor.of(setup.detectors, [Sample.of(cover.samples) for cover, _ in probes])
    prints = {name: arm.fingerprint(probes) for name, arm in arms.items()}
    jobs = []
    for index, pair in numbered:
        measuring = Measuring(extractor, study.save_pairs, index == 0, index < study.lpips, index < study.attacks)
        seed = f"{study.seed} {pair[0].name}"
        jobs.append(
            [
                Trial(partial(measuring.trip, arm), pair, f"{prints[name]} {measuring.recipe}", seed)
                for name, arm in arms.items()
            ]
        )
    return jobs


def _probes(all_pairs: list[tuple[Path, Path]]) -> list[tuple[Picture, Picture]]:
    """The first pair that can be read."""
    for cover, secret in all_pairs:
        with suppress(StegoError):
            return [(view.shown(file_bytes(cover)), view.shown(file_bytes(secret)))]
    return []
