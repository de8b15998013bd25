"""Create the store."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "gazetteers",
        sa.Column("gazetteer_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text),
        sa.Column("credit", sa.Text),
        sa.Column("entries", sa.BigInteger),
        sa.Column("sha256", sa.Text),
        sa.Column("position", sa.BigInteger),
        sa.Column("forgotten", sa.Boolean),
        sa.Column("parquet", sa.LargeBinary),
    )
    op.create_table(
        "entries",
        sa.Column("gazetteer_id", sa.BigInteger),
        sa.Column("id", sa.Text),
        sa.Column("name", sa.Text),
        sa.Column("lat", sa.Double),
        sa.Column("lon", sa.Double),
        sa.Column("type", sa.Text),
        sa.Column("alt_names", sa.Text),
    )
    op.create_table(
        "run",
        sa.Column("run_id", sa.Text),
        sa.Column("finished_at", sa.Text),
        sa.Column("revision", sa.BigInteger),
        sa.Column("settings", sa.JSON),
        sa.Column("about", sa.JSON),
        sa.Column("versions", sa.JSON),
        sa.Column("model", sa.JSON),
    )
    op.create_table(
        "parishes",
        sa.Column("parish_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("region", sa.Text),
        sa.Column("parish", sa.Text),
        sa.Column("villages", sa.BigInteger),
        sa.Column("linked", sa.BigInteger),
        sa.Column("records", sa.BigInteger),
        sa.Column("geo_status", sa.Text),
        sa.Column("geo_level", sa.Text),
        sa.Column("geo_lat", sa.Double),
        sa.Column("geo_lon", sa.Double),
        sa.Column("geo_radius_km", sa.Double),
        sa.Column("geo_probability", sa.Double),
        sa.Column("geo_id", sa.Text),
        sa.Column("geo_name", sa.Text),
        sa.Column("extent_km", sa.Double),
        sa.Column("listed_as", sa.Text),
        sa.Column("recorded_lat", sa.Double),
        sa.Column("recorded_lon", sa.Double),
        sa.Column("contradicted", sa.Boolean),
        sa.Column("state", sa.LargeBinary),
    )
    op.create_table(
        "villages",
        sa.Column("village_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("parish_id", sa.BigInteger),
        sa.Column("region", sa.Text),
        sa.Column("parish", sa.Text),
        sa.Column("village", sa.Text),
        sa.Column("key", sa.Text),
        sa.Column("records", sa.BigInteger),
    )
    op.create_index("villages_by_parish", "villages", ["parish_id"])
    op.create_table(
        "results",
        sa.Column("village_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("geo_status", sa.Text),
        sa.Column("geo_level", sa.Text),
        sa.Column("geo_lat", sa.Double),
        sa.Column("geo_lon", sa.Double),
        sa.Column("geo_radius_km", sa.Double),
        sa.Column("geo_probability", sa.Double),
        sa.Column("geo_id", sa.Text),
        sa.Column("geo_name", sa.Text),
        sa.Column("absent_probability", sa.Double),
        sa.Column("witness", sa.Double),
        sa.Column("known_lat", sa.Double),
        sa.Column("known_lon", sa.Double),
    )
    op.create_table(
        "candidates",
        sa.Column("village_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("rank", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text),
        sa.Column("name", sa.Text),
        sa.Column("alt_names", sa.Text),
        sa.Column("type", sa.Text),
        sa.Column("lat", sa.Double),
        sa.Column("lon", sa.Double),
        sa.Column("distance_km", sa.Double),
        sa.Column("probability", sa.Double),
        sa.Column("spelling", sa.Double),
        sa.Column("geography", sa.Double),
    )
    op.create_table(
        "decisions",
        sa.Column("decision_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("level", sa.Text),
        sa.Column("region", sa.Text),
        sa.Column("parish", sa.Text),
        sa.Column("village", sa.Text),
        sa.Column("key", sa.Text),
        sa.Column("verdict", sa.Text),
        sa.Column("entry_id", sa.Text),
        sa.Column("entry_name", sa.Text),
        sa.Column("lat", sa.Double),
        sa.Column("lon", sa.Double),
        sa.Column("note", sa.Text),
        sa.Column("author", sa.Text),
        sa.Column("decided_at", sa.Text),
        sa.Column("undone_at", sa.Text),
        sa.Column("revision", sa.BigInteger),
    )
