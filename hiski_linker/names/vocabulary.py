"""Words that place names share across Europe's main languages. No place is named here.

These are only what is known before a file is read: a file and its gazetteer teach more.
"""

import polars as pl


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


JOINING_WORDS = _words(
    "near nr nigh by in at juxta iuxta next prope apud outside "
    "bij by int uit uijt uyt wt boven buiten omtrent ontrent tot "
    "bei b im aus nahe vid i ved nära nær "
    "près pres lès lez en dans presso cerca perto koło pod близ около"
)
"""What follows one may be a wider or a nearby place: Wing near Uppingham."""

LEADING_WORDS = (*JOINING_WORDS, *_words("of from probably prob possibly perhaps about van von"))
"""Before a name, these are no part of it."""

RIVER_WORDS = _words("upon on under super sub sur sous op aan an am ob nad sobre sul")
"""What follows one tells namesakes apart, and is seldom a place: Newcastle under Lyme."""

ARTICLES = _words("the t het de den der die dem le la les l el il du des di del of van von te ter")

OTHER_NAME_WORDS = _words("eli eller alias als seu sive vel or oder ofte ent nyk now aka l")

AREA_WORDS = _words(
    "co county cty shire province prov state district dist region parish municipality duchy "
    "kingdom principality territory colony canton department dept diocese "
    "land lant landt lt sticht stift graafschap provincie gemeente ambt "
    "kreis landkreis kr amt bezirk provinz herzogtum grafschaft gemeinde "
    "département comté pays provincia condado powiat gmina "
    "län lan härad kommun kommune fylke herred socken sn sogn församling förs "
    "lääni maakunta kunta pitäjä seurakunta srk maaseurakunta msrk kappeli "
    "губерния уезд область район волость"
)
"""A name with one of these means the area."""

TOWN_WORDS = _words(
    "city town village borough township twp twsp stad staden stadt dorf dorp ville città ciudad "
    "kaupunki kylä by köping город село деревня"
)

BUILDING_WORDS = _words(
    "street road rd lane avenue ave square terrace house hospital cemetery cem churchyard church "
    "cathedral chapel abbey priory temple tower palace castle college school plantation farm home "
    "straße strasse str gasse friedhof kirche schloss straat kerk gracht "
    "rue église cimetière château chateau hôtel hôpital via chiesa calle iglesia "
    "gatan gata vägen kyrka kyrkogård gade kirke katu kirkko hautausmaa sairaala ulica улица"
)
"""A part with one of these lies within the next, and may stand on that one's link."""

STREET_WORDS = _words("via piazza rue boulevard calle avenida rua ulica ul улица ул")
"""So does a part that starts with one of these."""

UNKNOWN_WORDS = _words(
    "unknown unk not_known n/a tuntematon ei_tiedossa okänd unbekannt onbekend inconnu private "
    "at_sea op_zee auf_see en_mer merellä till_sjöss abroad ulkomailla utrikes"
)
"""These name no place. An underscore stands for a space."""

SHORT_WORDS = {
    "saint|sainte|sankt|sanct|sint|ste|santa|san|santo": "st",
    "mount|mont": "mt",
    "fort": "ft",
}
"""Before a name, each of these is written out or shortened at will."""

# Neighbouring places often differ in just one of these. Each line is a scale, with its sides.
_CONTRASTS = (
    "n north northern nord norder nörd noord noorder norra norr nørre nordre pohjois norte północny"
    " | s south southern süd süder sud zuid zuider södra söder sønder søndre etelä sur południowy"
    " | e east eastern ost oster öst östra öster øster østre oost ooster est itä este"
    " | w west western wester västra väster vester vestre ouest länsi oeste",
    "great gt magna much major groß gross groot grote stor stora store iso suur grand grande mayor"
    " maggiore wielki wielka wielkie velký velká nagy большой большая большое"
    " | little lt parva minor klein kleine lill lilla lille vähä pieni pikku petit petite menor"
    " minore piccolo pequeño mały mała małe malý malá kis малый малая малое",
    "upper over high higher superior ober hohen opper boven över öfver övre øvre yli ylä haut haute"
    " dessus alto alta arriba sopra superiore cima górny górna górne horní felső верхний верхняя"
    " верхнее | lower nether low inferior unter nieder neder beneden nedre ali ala bas basse"
    " dessous bajo baja abajo sotto inferiore baixo dolny dolna dolne dolní alsó нижний нижняя"
    " нижнее",
    "old alt alten oud oude gamla gammel vanha vieux vieille viejo vieja vecchio vecchia velho"
    " velha stary stara stare starý старый старая старое | new neu neuen nieuw nieuwe nya ny uusi"
    " neuf neuve nuevo nueva nuovo nuova novo nowy nowa nowe nový новый новая новое",
    "vorder voor etu främre přední | hinter achter taka bortre zadní",
    "inner inre indre binnen sisä | outer außer ytter yttre ytre buiten ulko",
)
_SIDES = [(scale, side) for scale, line in enumerate(_CONTRASTS) for side in line.split("|")]
CONTRAST_BITS = {word: 1 << bit for bit, (_, side) in enumerate(_SIDES) for word in side.split()}
CONTRAST_SCALES = [
    sum(1 << bit for bit, (own, _) in enumerate(_SIDES) if own == scale)
    for scale in range(len(_CONTRASTS))
]
"""The bits of each scale's sides."""


def any_of(words: tuple[str, ...] | list[str]) -> str:
    """A pattern for any one of these words."""
    return "(?:" + "|".join(pl.escape_regex(word).replace("_", " ") for word in words) + ")"


def contrasts(name_words: pl.Expr) -> pl.Expr:
    """A bit for each side that a name takes, by a whole word or the start of a long compound."""
    stems = sorted((word for word in CONTRAST_BITS if len(word) > 2), key=len, reverse=True)
    compound = name_words.str.extract(rf"^({any_of(stems)})\w{{4,}}$")
    parts = pl.coalesce(compound, name_words).str.split(" ")
    bits = pl.element().replace_strict(CONTRAST_BITS, default=0, return_dtype=pl.UInt16)
    return parts.list.eval(bits).list.unique().list.sum().cast(pl.UInt16)
