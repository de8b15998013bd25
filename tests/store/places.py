"""Some places of the example."""

from hiski_linker.project.naming import Place

NIEMI = Place("Niemi\nHaukivesi\nLounasmaa", "village")
KOSKI = Place("Koski\nHaukivesi\nLounasmaa", "village")
LOST = Place("Myllykylä\nKorpisalo\nLounasmaa", "village")
SAARI = Place("Saari\nKorpisalo\nLounasmaa", "village")


def answer(project, place):
    node = project.explain(place).node
    return node["geo_status"], node["geo_id"]
