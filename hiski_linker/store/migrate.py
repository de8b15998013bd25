"""Recognise a store, and bring an older one up to date."""

from pathlib import Path

import sqlalchemy as sa

from hiski_linker.store.dialects import extensions_tables
from hiski_linker.store.faults import NOT_OURS, refusal
from hiski_linker.store.location import Location

HEAD = "0003"
"""The newest migration. Known here so that opening a current store need not import Alembic."""

# Not Alembic's usual name, so that another program's database is never taken for ours.
VERSION_TABLE = "hiski_linker_version"

_PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel, and beside it in a checkout.
MIGRATIONS = (_PACKAGE if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent) / "migrations"


def version(db: sa.Connection, location: Location) -> str | None:
    """The store's migration, or None for an empty database. Any other database is refused."""
    inspector = sa.inspect(db)
    tables = inspector.get_table_names()
    if VERSION_TABLE in tables:
        return db.scalar(sa.select(sa.column("version_num")).select_from(sa.table(VERSION_TABLE)))
    if {*tables, *inspector.get_view_names()} - extensions_tables(db):
        raise refusal(location, NOT_OURS)
    return None


def upgrade(db: sa.Connection, location: Location) -> None:
    """Run the missing migrations inside the caller's transaction."""
    current = version(db, location)
    if current == HEAD:
        return
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory(str(MIGRATIONS))
    if current and current not in {script.revision for script in scripts.walk_revisions()}:
        raise refusal(
            location,
            "was made by a newer hiski-linker, and was left untouched. Upgrade hiski-linker.",
        )
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, HEAD)
