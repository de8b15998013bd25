"""How often a file's encoding is misread: python -m benchmarks.encodings. See docs/formats.md."""

import random

import polars as pl

import hiski_linker
from benchmarks.markdown import print_table
from hiski_linker.errors import InputError
from hiski_linker.files.tables.encoding import to_utf8

COUNTRIES = {
    "cp1252": ("FI", "SE", "DE", "FR", "ES"),
    "cp1250": ("PL", "CZ", "HU"),
    "iso8859-2": ("PL", "CZ"),
    "cp1254": ("TR",),
    "cp1257": ("LT", "LV", "EE"),
    "mac-roman": ("FI", "FR"),
    "cp850": ("FI", "DE"),
}
FILES, LENGTHS = 40, (1, 3, 10, 50)


def is_misread(names: list[str], encoding: str) -> bool:
    text = "\n".join(["id,village", *(f"{row},{name}" for row, name in enumerate(names))])
    try:
        return to_utf8(text.encode(encoding), "a file") != text.encode()
    except InputError:
        return True


def main() -> None:
    entries, rng, rows = hiski_linker.Gazetteer().prepared.entries, random.Random(0), []
    for encoding, countries in COUNTRIES.items():
        for country in countries:
            own = entries.filter(pl.col("within").str.ends_with(f"country:#{country}"))["name"]
            fit = [name for name in own if name.encode(encoding, "ignore").decode(encoding) == name]
            names = [name for name in fit if not name.isascii()]
            for length in LENGTHS:
                wrong = sum(is_misread(rng.sample(names, length), encoding) for _ in range(FILES))
                rows.append({"encoding": encoding, "names": length, "misread": 100 * wrong / FILES})
    table = pl.DataFrame(rows).pivot("names", index="encoding", aggregate_function="mean")
    print_table("Files misread (%)", table.with_columns(pl.col(pl.Float64).round(1)).to_dicts())


if __name__ == "__main__":
    main()
