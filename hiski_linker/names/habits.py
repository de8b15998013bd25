"""Usual habits of old spelling, as examples: what the model knows before it has seen a file.

The pairs are made up. Each shows a habit in a likely context, as modern:written.
"""

SWEDISH_CLERKS = """
    hakkala:hackala kokkila:kockila mikkola:mickola parkkila:parckila korkeala:korckeala
    rankila:ranckila jokela:jockela nikula:nickula kukkola:kuckola palkkila:palckila takala:tackala
    koskela:coskela kallio:callio karila:carila oksala:oxala maksila:maxila paksula:paxula
    vanhala:wanhala savela:sawela kivelä:kiwelä vuorela:wuorela talvila:talwila vesala:wesala
    kivistö:kifvistö haavisto:hafvisto tervola:terfvola sarvela:sarfwela salvela:salfvela
    kaitala:kaidala rantala:randala peltola:peldola lintula:lindula hautala:haudala
    lahdenpää:ladhenpä sydänmaa:sydhänma lampila:lambila kumpula:kumbula kankaala:kangala
    saarela:sarela haapala:hapala kuusela:kusela riihelä:rihelä määttälä:mättälä tyynelä:tynelä
    mattila:matila seppälä:sepälä kotila:kottila sipilä:sippilä hannula:hanula ojanmaa:ojanma
    sipilä:sijpilä siikala:sijkala nieminen:njemis pienola:pjenola ojala:oiala marjala:mariala
    vierula:verula sievilä:sevilä suomela:somela tuomola:tomola työlä:tölä ruokola:rokola
    mäkelä:mekelä hämälä:hemälä pärnälä:pernälä kärkelä:kerkelä heinälä:häinälä eskola:äskola
    korpela:kårpela tommila:tåmmila pohjola:påhjola tapala:thapala lehtola:lechtola metsälä:metzälä
    kaukainen:kaukais toivoinen:toivois lemminen:lemmis harainen:harais sorrainen:sorrais
    kivilahti:kivilax haukilahti:haukilax sorsalahti:sorsalaks vehmaa:vehmas karhi:karhis
    sulka:sulkas kannus:kannux rauhala:rauhla koivu:koivus petäjä:petäjäs metsä:metsäs
    kvarnby:qvarnby kvisnäs:qwisnäs överby:öfverby havsvik:hafsvik sandvik:sandwijk
    västanby:westanby bergnäs:bärgnäs dalkarby:dahlkarby långö:longö holm:hollm
"""

OTHER_SCRIBES = """
    milton:mylton aldbury:aldburie oakley:oakly brook:brooke wick:wyke ridge:ridg thorpe:thorp
    redwell:redwel hatfield:hatfeild elmham:ellmham denton:dentone whitby:witby lovell:louell
    neustadt:newstatt rotbach:rothbach steinau:steynaw kalden:calden holzen:holtzen
    weiler:weyler amberg:amberch mühle:muehle könitz:koenitz bären:baeren uffeln:vffeln
    filipa:philippa iserna:yserna villar:vilar cabeza:cabeça jarena:xarena alta:halta
    белово:бѣлово луг:лугъ липки:лiпки сосновое:сосновая
"""

EXAMPLES = [tuple(pair.split(":")) for pair in (SWEDISH_CLERKS + OTHER_SCRIBES).split()]
