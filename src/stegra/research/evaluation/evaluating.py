"""evaluate"""

import os
import shutil
from contextlib import nullcontext
from dataclasses import asdict, fields
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from stegra.errors import InputError
from stegra.imaging.folders import images_in
from stegra.research.evaluation.study import Study
from stegra.support import extras
from stegra.support.output import AnyPath, Inputs

if TYPE_CHECKING:
    from stegra.research.evaluation.findings import Findings, Setup
    from stegra.research.evaluation.results import Evaluation


def evaluate(
    folder: AnyPath,
    methods: Any = None,
    rates: Any = None,
    *,
    detectors: Any = None,
    stegos: Any = (),
    out: AnyPath | None = None,
    force: bool = False,
    cluster: str | None = None,
    **options: Any,
) -> "Evaluation":
    """Measure methods on the images in a folder. `options` are those of the command, with underscores.

    A method is a name, a cost function or a `PictureMethod`, and "learned" by default. A rate is 0.4 by default. A
    detector is a name, a `FeatureDetector`, a torch module or a file of Xu-Net's weights. `stegos` are folders of stego
    images that were made elsewhere of these covers. Each of the four may be one or several.

    With `out`, the results and the report are written into that folder, and an interrupted run goes on where it
    stopped. With methods for pictures, each image is the cover of the next, and rates do not apply.
    """
    extras.require("analysis", "evaluate")
    from stegra.research.evaluation import choices, messages, pairs, pictures, results
    from stegra.research.evaluation.findings import Setup
    from stegra.research.evaluation.message_arms import Arm, Steghide
    from stegra.research.evaluation.picture_arms import PictureArm

    methods = _either(methods, options.pop("method", None), () if stegos else "learned")
    rates = choices.rates_of(_either(rates, options.pop("rate", None), 0.4))
    detectors = _either(detectors, options.pop("detector", None), None)
    out = _either(out, options.pop("output", None), None)
    study = _study(options, out, bool(stegos))
    arms = choices.arms_of(methods)
    folders = choices.named(((Path(one).resolve().name, Path(one)) for one in choices.listed(stegos)), arms)
    for_messages = {name: arm for name, arm in arms.items() if isinstance(arm, Arm)}
    for_pictures = {name: arm for name, arm in arms.items() if isinstance(arm, PictureArm)}
    if for_pictures and (for_messages or folders):
        raise InputError("methods for pictures and methods for files are measured differently", "evaluate them apart")
    if not arms and not folders:
        raise InputError("an evaluation needs a method")
    if Steghide() in for_messages.values() and not cluster and not shutil.which("steghide"):
        raise InputError("steghide is not installed")
    chosen = choices.detectors_of(_either(detectors, None, () if for_pictures else "features"))
    if study.steps:
        chosen = [detector.trained_for(study.steps) for detector in chosen]
    paths = _covers(Path(folder), [*folders.values(), *([Path(out, pairs.FOLDER)] if out else [])])

    with nullcontext(results.claim(Path(out), force)) if out else TemporaryDirectory() as cache:
        setup = Setup(Path(folder), paths, study, chosen, Path(cache), cluster)
        if for_pictures:
            findings = pictures.measure(setup, for_pictures)
        else:
            findings = messages.measure(setup, for_messages, rates, folders)
    asked = {"methods": [*arms, *folders], "rates": rates if for_messages else []}
    evaluation = _evaluation(setup, findings, asked, bool(for_pictures))
    if out:
        if study.save_pairs:
            pairs.save(findings.pairs, Path(out), force, Inputs(*paths, *folders.values()))
        evaluation.save(out, force=True)
    return evaluation


def _evaluation(setup: "Setup", findings: "Findings", asked: dict[str, Any], of_pictures: bool) -> "Evaluation":
    from stegra.research.evaluation import message_report, picture_report, report, summaries
    from stegra.research.evaluation.results import Evaluation

    if not findings.measurements:
        first = findings.failures[0]
        raise InputError(f"no image in {setup.folder} could be evaluated; of {first.image}: {first.error}")
    reporter = picture_report if of_pictures else message_report
    summary = summaries.summary(findings)
    differences = summaries.differences(findings, [*reporter.PAIRED, *report.accuracy_columns(setup.detectors)])
    images = [
        {"image": image, **condition.labels(), **row}
        for condition, rows in summaries.by_image(findings).items()
        for image, row in rows.items()
    ]
    detectors = {detector.name: detector.description for detector in setup.detectors}
    study = {"version": version("stegra"), "folder": str(setup.folder), **asked, "detectors": list(detectors)}
    return Evaluation(
        study | asdict(setup.study),
        detectors,
        summary,
        differences,
        images,
        report.failure_rows(findings),
        reporter.of(findings, summary, differences, setup.detectors),
    )


def _either(plural: Any, singular: Any, default: Any) -> Any:
    """The command's options have singular names, and serve as keywords too."""
    if plural is not None and singular is not None:
        raise InputError("an option was given under both of its names")
    return next((one for one in (plural, singular) if one is not None), default)


def _study(options: dict[str, Any], out: AnyPath | None, has_stegos: bool) -> Study:
    known = [field.name for field in fields(Study)]
    if unknown := [name for name in options if name not in (*known, "json", "quiet")]:
        raise InputError(f"evaluate has no option {unknown[0]}", f"choose among {', '.join(known)}")
    study = Study(**{name: value for name, value in options.items() if name in known})
    if study.save_pairs and not out:
        raise InputError("the pairs need a folder to go to", "name it with out=")
    if has_stegos and (study.grey_256 or study.quality):
        raise InputError("resizing or recompressing would destroy what the given stego images hold")
    if study.lpips or study.score:
        extras.require("neural", "LPIPS or the score")
    return study


def _covers(folder: Path, others: list[Path]) -> list[Path]:
    """Folders of stego images may lie inside the covers' own."""
    root = Path(os.path.realpath(folder))
    inside = [real for other in others if root in (real := Path(os.path.realpath(other))).parents]
    return [
        path for path in images_in(folder) if not any(map((root / path.relative_to(folder)).is_relative_to, inside))
    ]
