"""Alembic's entry point. The store passes in a connection that is already in a transaction."""

from alembic import context

from hiski_linker.store.migrate import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
