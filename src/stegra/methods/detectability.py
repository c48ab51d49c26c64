"""What a rate means for detection, in plain words. The figures are those of docs/results.md."""

import json
from functools import cache
from pathlib import Path

from stegra.imaging.files import ImageFile
from stegra.methods.base import Method


@cache
def measured() -> dict[str, dict[str, dict[str, float]]]:
    """Kind of file -> method -> rate -> the accuracy of the best detector that was tried."""
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


def in_words(method: Method, file: ImageFile, rate: float) -> str:
    accuracies = measured()["jpeg" if file.format == "jpeg" else "lossless"].get(method.name)
    if accuracies is None or not method.is_shipped:
        return "we have not measured how detectable this method is: stegra evaluate can"
    above = [tested for tested in accuracies if float(tested) >= round(rate, 3)]
    if not above:
        return "this rate is above any that we measured: expect a trained detector to find the message"
    accuracy = max(accuracies[above[0]], 0.5)
    return (
        f"in our tests at a rate of {above[0]}, a trained detector was right {accuracy:.0%} of the time "
        "(50% is guessing); larger photos and stronger detectors do better"
    )
