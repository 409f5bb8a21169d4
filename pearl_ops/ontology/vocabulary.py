"""The phrases that discovery tries: what people carry, wear and do, and what lies around them."""

from typing import NamedTuple

PERSON = "person"
SCENE = "scene"


class Phrase(NamedTuple):
    text: str
    about: str = PERSON
    """``person`` where it describes an object's crop, and ``scene`` where it describes the whole image."""
    region: str = "whole"
    unlike: str | None = None
    """A region whose match counts against it: what hangs from a hand is no load on the back."""


def _phrases(about: str, pattern: str, listed: str, region: str = "whole", unlike: str | None = None) -> list[Phrase]:
    return [Phrase(pattern.format(" ".join(item.split())), about, region, unlike) for item in listed.split(",")]


OF_PEOPLE = [
    *_phrases(PERSON, "carrying {}", "a handbag, a shopping bag", "lower", unlike="upper"),
    *_phrases(PERSON, "carrying {}", "a shoulder bag, a backpack", "upper"),
    *_phrases(
        PERSON,
        "carrying {}",
        """a box, an umbrella, a child, a book, a bottle, a ladder, a long pole, a tool, a sign, a basket, a skateboard,
        a briefcase, a suitcase, a musical instrument""",
    ),
    *_phrases(PERSON, "pushing {}", "a bicycle, a stroller, a cart, a wheelbarrow"),
    *_phrases(PERSON, "riding {}", "a bicycle, a motorcycle, a kick scooter, a tricycle, a horse"),
    *_phrases(PERSON, "using {}", "a wheelchair, crutches, a walking stick, a phone, a camera"),
    *_phrases(
        PERSON,
        "wearing {}",
        "a helmet, a cap, a hood, a headscarf, a face mask, glasses, headphones",
        "head",
    ),
    *_phrases(
        PERSON,
        "wearing {}",
        "a safety vest, a striped top, a checked shirt, a printed t-shirt, a sleeveless top, a scarf, a tie",
        "upper",
    ),
    *_phrases(PERSON, "wearing {}", "a skirt, jeans, shorts, boots, sandals", "lower"),
    *_phrases(
        PERSON,
        "wearing {}",
        """a dress, a long coat, a padded jacket, a raincoat, a suit, a uniform, overalls, an apron, a robe, sportswear,
        camouflage, a costume, dark clothes, pale clothes, bright clothes""",
    ),
    *_phrases(
        PERSON,
        "{}",
        """sitting, crouching, kneeling, lying down, bending over, running, jumping, climbing, leaning on something,
        raising their arms, walking a dog, holding hands, seen from behind, seen from the side, facing the camera,
        seen from above, seen from close up""",
    ),
    *_phrases(PERSON, "behind {}", "a car, a pole, a fence, a bush, a table, glass, another person"),
    *_phrases(PERSON, "in front of {}", "a wall, trees, a vehicle, a shop window, the sky"),
    *_phrases(PERSON, "on {}", "stairs, grass, a bench, scaffolding, a poster"),
    *_phrases(PERSON, "in {}", "a crowd, a vehicle, a doorway, shadow, silhouette, fog, glare, motion blur"),
]

OF_VEHICLES = [
    *_phrases(PERSON, "seen from {}", "behind, the side, the front, above"),
    *_phrases(PERSON, "with {}", "a trailer, an open door, a load on its roof, flashing lights, advertising, damage"),
    *_phrases(PERSON, "behind {}", "a fence, a tree, another vehicle"),
    *_phrases(PERSON, "in {}", "shadow, glare, fog, motion blur"),
    *_phrases(PERSON, "covered in {}", "snow, mud"),
]

OF_SCENES = _phrases(
    SCENE,
    "{}",
    """fog, rain, snow, smoke, a wet road, darkness, dusk, bright sunshine, low sun, long shadows, headlights,
    street lamps, neon lights, lens flare, drops on the lens, a crowd, heavy traffic, parked cars, trucks and buses,
    motorcycles, a zebra crossing, a junction, a highway, a country road, a narrow alley, a tunnel, a bridge,
    a car park, a bus stop, railway tracks, roadworks, a building site, machinery, a market, shop fronts, billboards,
    tall buildings, trees, fields, water, stairs, an indoor room, a view from above, a sideways picture,
    black and white, printed text""",
)
