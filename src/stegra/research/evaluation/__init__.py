"""evaluate: embed for real, extract, attack and report."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from stegra.errors import InputError
from stegra.imaging.folders import images_in
from stegra.methods.names import PICTURE_METHODS
from stegra.research.evaluation.results import Evaluation, claim
from stegra.research.evaluation.study import Study
from stegra.support import extras


def evaluate(
    folder: str | os.PathLike[str],
    methods: str | Sequence[str] = "learned",
    rates: float | Sequence[float] = 0.4,
    *,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    cluster: str | None = None,
    **options: object,
) -> Evaluation:
    """Measure methods on the images in a folder. `options` are the fields of `Study`.

    With `out`, the results and the report are written into that folder, and an interrupted run goes on where it
    stopped. With "coded" or "stegot" among the methods, each image is the cover of the next, and rates do not apply.
    """
    extras.require("analysis", "evaluate")
    study = Study.of(methods, rates, **options)
    pictures = {method.partition(":")[0] in PICTURE_METHODS for method in study.methods}
    if len(pictures) > 1:
        raise InputError("methods for pictures and methods for files are measured differently", "evaluate them apart")
    if study.lpips or study.score or "xunet" in study.detectors or any(m.startswith("stegot") for m in study.methods):
        extras.require("neural", "LPIPS, Xu-Net or StegOT")
    paths = images_in(folder)
    if True in pictures:
        from stegra.research.evaluation.pictures import run
    else:
        from stegra.research.evaluation.messages import run
    if out is None:
        with TemporaryDirectory() as cache:
            return run(Path(folder), paths, study, Path(cache), cluster)
    evaluation = run(Path(folder), paths, study, claim(Path(out), force), cluster)
    evaluation.save(out, force=True)
    return evaluation
