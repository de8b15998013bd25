"""The words for the evidence that comes from solving the tree. See `inference.potentials`."""

from collections.abc import Callable


def _either(good: str, bad: str) -> Callable[[float], str]:
    return lambda log10: good if log10 > 0 else bad


WORDS = {
    "prominence": _either(
        "It is a larger or better-known place than most.",
        "It is a small place, or not a settlement.",
    ),
    "near": _either(
        "It lies near the wider place that the record names.",
        "It lies far from the wider place that the record names.",
    ),
    "member": _either(
        "The gazetteer puts it in the area that the record names.",
        "The gazetteer puts it in the area that the record names, which holds a great many places.",
    ),
    "outsider": _either(
        "It lies outside the wider place that the record names, but is known far and wide.",
        "It lies outside the wider place that the record names.",
    ),
    "field": _either(
        "It lies where the file's other places do.", "It lies away from the file's other places."
    ),
    "children": _either(
        "It fits the places that the records put inside it and around it.",
        "It does not fit the places that the records put inside it and around it.",
    ),
    "ties": _either(
        "It lies near the places of the rows that it is tied to, by date, order or group.",
        "It lies far from the places of the rows that it is tied to, by date, order or group.",
    ),
    "bracket": lambda _: "The name in brackets may be another name of the place, or one nearby.",
    "look_alikes": lambda _: "Lost places in this file often have a look-alike as good as this.",
}
