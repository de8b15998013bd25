"""What genealogy programs call the parts of a place, in a GEDCOM's FORM or as a Gramps type."""

from hiski_linker.files.tables.headers import header_key, words

# Each has its rank from the finest, and the level that it stands for. Some say too little for a
# level: a district may be a part of a town, or hold several.
_KINDS = (
    (0, "farm", "farm, talo, gård, maatila, bauernhof, ferme, boerderij"),
    (0, "", "subdivision, lieudit, hamlet, hameau, address, adresse, street, detail"),
    (1, "village", "village, kylä, by, town, city, ville, stadt, dorf, stad, dorp, kaupunki"),
    (1, "", "commune, locality, place, ort, plaats, lieu"),
    (2, "parish", "parish, paroisse, township, municipality, gemeinde"),
    (2, "parish", "kunta, pitäjä, seurakunta, socken, församling"),
    (3, "", "district"),
    (3, "region", "county, département, department, kreis, landkreis"),
    (4, "region", "state, region, province, provincie, bundesland, län, lääni, maakunta"),
    (5, "country", "country, pays, land, maa"),
)
RANKS = {header_key(word): rank for rank, _, kinds in _KINDS for word in words(kinds)}
LEVELS = {header_key(word): level for _, level, kinds in _KINDS for word in words(kinds)}
