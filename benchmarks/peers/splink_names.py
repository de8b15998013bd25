"""Link by name alone with Splink: python -m benchmarks.peers.splink_names RECORDS GAZETTEER OUT

Lower-cased names are compared with NameComparison, blocked on their first two letters, with u
from a million random pairs. Each record keeps its best pair.
"""

import sys

import duckdb
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
from splink.comparison_library import NameComparison

LEAST_PROBABILITY = 0.01  # untrained probabilities are low; this keeps the similar names

BEST_PAIRS = """
SELECT records.*,
    CASE WHEN gazetteer.id IS NULL THEN 'not_found' ELSE 'linked' END AS geo_status,
    gazetteer.lat AS geo_lat, gazetteer.lon AS geo_lon, NULL AS geo_radius_km,
    match_probability AS geo_probability
FROM records
LEFT JOIN (
    SELECT unique_id_l AS record, max(match_probability) AS match_probability,
        arg_max(unique_id_r, (match_weight, -unique_id_r)) AS entry
    FROM pairs GROUP BY record
) AS best ON records.rowid = best.record
LEFT JOIN gazetteer ON gazetteer.rowid = best.entry
ORDER BY records.rowid
"""


def link(records: str, gazetteer: str, out: str) -> None:
    connection = duckdb.connect()
    database = DuckDBAPI(connection)
    connection.read_csv(records, all_varchar=True).create("records")
    connection.read_csv(gazetteer, all_varchar=True).create("gazetteer")
    sides = [
        database.register(
            connection.sql(f"SELECT rowid AS unique_id, lower({name}) AS name FROM {table}"),
            dataset_display_name=side,
        )
        for side, table, name in (("a", "records", "village"), ("b", "gazetteer", "name"))
    ]
    settings = SettingsCreator(
        link_type="link_only",
        comparisons=[NameComparison("name")],
        blocking_rules_to_generate_predictions=[block_on("substr(name, 1, 2)")],
    )
    linker = Linker(sides, settings, log_level="ERROR")
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    pairs = linker.inference.predict(threshold_match_probability=LEAST_PROBABILITY)
    pairs.as_duckdbpyrelation().create_view("pairs")
    connection.sql(BEST_PAIRS).write_csv(out)


if __name__ == "__main__":
    link(*sys.argv[1:])
