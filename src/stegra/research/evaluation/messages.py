"""Measure the methods that hide bytes."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from stegra.api import comparing
from stegra.errors import StegoError
from stegra.imaging import names
from stegra.imaging.cover import Cover
from stegra.imaging.source import file_bytes
from stegra.research.covers import Preparation
from stegra.research.evaluation import detecting, pairs, trials
from stegra.research.evaluation.detecting import COVER, STEGO, Extractor, Pair
from stegra.research.evaluation.findings import Condition, Example, Failure, Findings, Measurement, Setup
from stegra.research.evaluation.message_arms import Arm
from stegra.research.evaluation.message_trials import Measuring
from stegra.research.evaluation.trials import Outcome, Trial
from stegra.research.sample import Sample

log = logging.getLogger(__name__)


def measure(setup: Setup, arms: Mapping[str, Arm], rates: Sequence[float], elsewhere: Mapping[str, Path]) -> Findings:
    """`elsewhere` has folders of stego images that other tools have made of these covers."""
    paths = setup.paths[: setup.study.limit or None]
    conditions = [Condition(name, rate) for name in arms for rate in rates] + [Condition(name) for name in elsewhere]
    places = trials.run(_jobs(setup, paths, arms, rates, elsewhere), setup.cache, setup.cluster)
    findings = Findings(conditions)
    covers: dict[str, tuple[Outcome, list[Path]]] = {}
    for path, (cover_place, *stego_places) in zip(paths, places, strict=True):
        image = setup.name_of(path)
        cover = Outcome.load(cover_place)
        if cover.error:
            findings.failures.append(Failure(image, cover.error))
            continue
        covers[image] = _without_file(cover), stego_places
        findings.pairs[COVER, image, COVER] = cover_place
    for index, condition in enumerate(conditions):
        log.info("training detectors on %s", condition)
        usable = []
        for image, (cover, stego_places) in covers.items():
            stego = Outcome.load(stego_places[index])
            if stego.error:
                findings.failures.append(Failure(image, stego.error, condition))
                continue
            findings.measurements.append(Measurement(condition, image, stego.figures))
            findings.pairs[pairs.folder_for(condition), image, STEGO] = stego_places[index]
            if pairs.file_in(stego.arrays, COVER):
                findings.pairs[f"{pairs.folder_for(condition)}-{COVER}", image, COVER] = stego_places[index]
            usable.append(Pair(image, cover.arrays | _without_file(stego).arrays))
        is_control = condition.method in arms and arms[condition.method].is_control
        detect = detecting.controls if is_control else detecting.detections
        findings.detections += detect(setup.detectors, condition, usable, setup.study.seed)
    findings.examples = _examples(conditions, places[0])
    return findings


def _jobs(
    setup: Setup, paths: list[Path], arms: Mapping[str, Arm], rates: Sequence[float], elsewhere: Mapping[str, Path]
) -> list[list[Trial]]:
    """Every method gets the same message and key. The first image's files are kept for the change maps."""
    study = setup.study
    preparation = Preparation(study.grey_256, study.quality or None)
    probes = _probes(paths, preparation)
    extractor = Extractor.of(setup.detectors, [Sample.of_file(cover.file) for cover in probes])
    prints = {name: arm.fingerprint(probes) for name, arm in arms.items()}
    counterparts = [pairs.counterparts(paths, setup.folder, folder) for folder in elsewhere.values()]
    jobs = []
    for index, path in enumerate(paths):
        measuring = Measuring(
            preparation, extractor, study.save_pairs or index == 0, index < study.lpips, study.score, study.of_limit
        )
        job = [Trial(measuring.cover, (path,), f"cover {measuring.recipe}")]
        for name, arm in arms.items():
            for rate in rates:
                recipe = f"{prints[name]} {rate} {measuring.recipe}"
                seed = f"{study.seed} {setup.name_of(path)} {rate}"
                job.append(Trial(partial(measuring.embedding, arm, rate), (path,), recipe, seed))
        job += [Trial(measuring.made_elsewhere, (path, stegos[index]), measuring.recipe) for stegos in counterparts]
        jobs.append(job)
    return jobs


def _probes(paths: list[Path], preparation: Preparation) -> list[Cover]:
    """The first usable cover of each format."""
    found: dict[str | None, Cover] = {}
    for path in paths:
        if names.format_of(path) not in found:
            with suppress(StegoError):
                found[names.format_of(path)] = preparation(file_bytes(path))
    return list(found.values())


def _without_file(outcome: Outcome) -> Outcome:
    return Outcome(outcome.figures, pairs.without_files(outcome.arrays))


def _examples(conditions: list[Condition], first_image: list[Path]) -> list[Example]:
    """Each method at its last rate."""
    cover, *stegos = map(Outcome.load, first_image)
    examples = []
    for condition, stego in {one.method: (one, stego) for one, stego in zip(conditions, stegos, strict=True)}.values():
        before, after = (pairs.file_in(cover.arrays | stego.arrays, side) for side in (COVER, STEGO))
        if before and after:
            examples.append(
                Example(str(condition), dict(zip((COVER, STEGO), comparing.alike(before, after), strict=True)))
            )
    return examples
