"""Numbers and names as messages and reports write them."""


def percent(probability: float | None) -> str:
    """Not rounded to 0% or 100% unless it is so."""
    if probability is None:
        return ""
    if 0 < probability < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < probability < 1 else f"{probability:.1%}"


def counted(number: int, noun: str) -> str:
    plural = "" if number == 1 else "es" if noun.endswith("sh") else "s"
    return f"{number:,} {noun}{plural}"


def option_name(keyword: str) -> str:
    """A keyword of the library as the command spells it."""
    return f"--{keyword.replace('_', '-')}"


def quoted(value: object) -> str:
    """An option's value, as it would be typed."""
    text = str(value)
    return f'"{text}"' if not text or " " in text else text
