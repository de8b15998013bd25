"""The gazetteer that serves when no other is given."""

from hiski_linker.gazetteer import world
from hiski_linker.gazetteer.named import NamedGazetteer

NAME = world.NAME


def read_builtin() -> NamedGazetteer:
    return world.built_in()
