"""What a rate means for detection, in plain words. The figures are those of docs/results.md."""

import json
from functools import cache
from pathlib import Path


@cache
def measured() -> dict[str, dict[str, dict[str, float]]]:
    """Kind of file -> method -> rate -> the accuracy of the best detector that was tried."""
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


def in_words(method: str, format: str, rate: float) -> str:
    if method == "robust":
        return "a robust message changes the photo far more than an ordinary one: expect a trained detector to find it"
    accuracies = measured()["jpeg" if format == "jpeg" else "lossless"][method]
    above = [tested for tested in accuracies if float(tested) >= round(rate, 3)]
    if not above:
        return "this rate is above any that we measured: expect a trained detector to find the message"
    return (
        f"in our tests at a rate of {above[0]}, a trained detector was right {accuracies[above[0]]:.0%} of the time "
        "(50% is guessing); larger photos and stronger detectors do better"
    )
