"""The little English that it takes to turn a typed attribute into a sentence. A word that is not here is a noun."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _words("a an the his her their its some one two three several many no another something nothing")
AUXILIARIES = _words("is are does do who that which")
NEGATIONS = _words("no not non without never")
OWNING = _words("has have having with")
PREPOSITIONS = _words(
    "in on at under behind near beside between among against from next inside outside across along over with by of to"
)
PARTICLES = _words("up down away back forward forwards backwards left right sideways still alone around off out front")

PARTICIPLES = {
    "wearing": ("wear", "wears"),
    "carrying": ("carry", "carries"),
    "holding": ("hold", "holds"),
    "pushing": ("push", "pushes"),
    "pulling": ("pull", "pulls"),
    "riding": ("ride", "rides"),
    "using": ("use", "uses"),
    "towing": ("tows",),
    "walking": ("walks",),
    "running": ("runs",),
    "sitting": ("sits",),
    "standing": ("stands",),
    "smiling": ("smiles",),
    "smoking": ("smokes",),
}
TAKING_AN_OBJECT = _words("wearing carrying holding pushing pulling using towing")
NOUNS_IN_ING = _words("clothing earring ring sling building awning lighting piercing legging stocking railing evening")
NAMED_BY_THEIR_USE = _words("bag bags stick cane frame cart trolley basket shoes boots gear jacket pole poles light")
"""After these, a word in -ing is no verb: a shopping bag, a walking stick."""

COLORS = _words("black white gray grey red orange yellow green blue purple pink brown beige silver dark light bright")
ADJECTIVES = COLORS | _words(
    "barefoot bald blond blonde young old elderly tall short long small large big thin slim skinny fat heavy obese "
    "overweight pregnant blind asleep upright alone hidden visible blurry sharp backlit wet dirty clean open empty "
    "curly straight wavy plaid plain medium normal formal casual happy sad angry foggy rainy snowy sunny cloudy hazy "
    "busy broken bent stationary tiny distant seen bare reflective colorful colourful"
)
NOUNS_IN_ED = _words("bed moped shed sled speed")

ANYONE = _words("person people pedestrian pedestrians someone somebody vehicle street")
KINDS = {
    "person": _words(
        "man woman boy girl child kid toddler teenager teen adult senior male female cyclist motorcyclist rider runner "
        "jogger skater skateboarder worker officer policeman firefighter soldier student tourist user silhouette "
        "figure mannequin statue crowd group"
    ),
    "vehicle": _words("car van truck lorry bus tram motorcycle scooter taxi ambulance tractor suv sedan pickup"),
    "frame": _words("road highway motorway tunnel bridge intersection junction roundabout scene"),
}
"""Nouns for what a subject is, and not for what it has."""

PLAINER = {"male": "man", "female": "woman"}
"""As nouns, the models know these better."""

CATEGORIES = _words(
    "type kind style category class color colour length size shape pattern age gender sex build posture pose activity "
    "action state status group"
)
UNCOUNTED = _words(
    "hair skin clothing luggage baggage footwear headwear eyewear gear equipment makeup jewelry jewellery camouflage "
    "denim fog rain snow haze glare traffic damage rust cargo feet teeth food ppe blur shade darkness night dusk dawn "
    "glass shadow silhouette scaffolding sportswear mud advertising smoke water machinery sunshine"
)
SINGULARS_IN_S = _words("bus dress harness canvas")

WORN_ON = {
    "head": _words(
        "hat cap helmet hardhat hood beanie headscarf hijab turban headwear glasses eyeglasses sunglasses spectacles "
        "goggles eyewear mask headphones earrings"
    ),
    "upper": _words("shirt tshirt top blouse jacket coat sweater hoodie vest tie scarf sleeves sleeve"),
    "lower": _words("pants trousers jeans shorts skirt leggings tights"),
    # A crop's lowest rows show mostly ground, so footwear is looked for in the whole crop.
    "whole": _words(
        "dress suit uniform raincoat overalls clothes clothing costume gloves camouflage shoes shoe boots sandals "
        "sneakers trainers heels slippers socks footwear"
    ),
}
CARRIED = _words(
    "bag handbag purse backpack rucksack suitcase briefcase luggage umbrella phone cup bottle box book camera cane "
    "crutches stroller pram trolley bicycle bike scooter skateboard dog"
)
SEEN_ON = {
    "head": _words("hair haired beard bearded moustache mustache ponytail bald blond blonde face smiling"),
    "upper": _words("backpack rucksack sleeved sleeveless"),
    "lower": _words("legs"),
}
GARMENTS = {"upper": "top", "upper body": "top", "lower": "pants", "lower body": "pants", "shoe": "shoes"}
"""What ``upper_color`` and the like are the colour of."""
