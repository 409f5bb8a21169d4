"""Read a noun or a phrase as a user types it: "glasses", "has_umbrella", "pushing a bicycle", "barefoot"."""

from itertools import dropwhile, takewhile
from typing import NamedTuple

from pearl_ops.core.files import snake_case
from pearl_ops.ontology import words as english
from pearl_ops.ontology.schema import SUBJECTS

_PARTICIPLE_OF = {form: participle for participle, forms in english.PARTICIPLES.items() for form in forms}
_WORN = frozenset().union(*english.WORN_ON.values())


class Phrase(NamedTuple):
    sentence: str
    """Such as "a person wearing a hat". It leaves a negation out."""
    thing: str = ""
    """What is worn, carried or had, such as "a hat"."""
    is_negated: bool = False


def read_phrase(text: str, subject: str) -> Phrase:
    words = _without_subject(split(text)) or split(text) or [text]
    if len(words) > 1 and words[-1] in ("type", "kind"):
        words = words[:-1]
    is_negated = len(words) > 1 and words[0] in english.NEGATIONS
    if is_negated:
        words = words[1:]
    return _affirmed(words, subject)._replace(is_negated=is_negated)


def read_value(name: str, value: str, subject: str) -> Phrase | None:
    """A value that is no plain yes or no, within its dimension's name. ``None`` where its words leave that open."""
    named = _without_subject(split(name))
    words = split(value)
    if not words or not named:
        return None
    topic = [word for word in named if word not in english.CATEGORIES | english.OWNING]
    topic = split(english.GARMENTS.get(" ".join(topic), " ".join(topic)))

    if _is_verb(words) or words[0] in english.PREPOSITIONS | english.NEGATIONS or _names_the_subject(words, subject):
        return read_phrase(value, subject)
    if _is_verb(named) and (len(named) == 1 or named[-1] in english.PREPOSITIONS):  # carrying: a phone, a cup
        return read_phrase(" ".join(named + words), subject)
    if subject == "person" and not topic and named[-1] in ("color", "colour"):
        return read_phrase(f"wearing {value}", subject)
    if _is_adjective(words[-1]):
        return read_phrase(" ".join(words + topic[1:] if _is_verb(topic) else words + topic), subject)
    has_article = len(words) > 1 and words[0] in english.DETERMINERS
    if has_article or words[-1] in _WORN | english.CARRIED or words[-1].endswith(tuple(topic[-1:])):
        return read_phrase(value, subject)
    return None


def region_of(*texts: str) -> str:
    """The one part of the body that the words name, or else ``whole``."""
    words = {word for text in texts for word in split(text)}
    regions = {region for table in (english.WORN_ON, english.SEEN_ON) for region in table if table[region] & words}
    regions |= words & {"upper", "lower"}
    is_held = bool(words & {"holding", "pushing", "pulling"})
    return regions.pop() if len(regions) == 1 and not is_held else "whole"


def split(text: str) -> list[str]:
    return snake_case(text).replace("_", " ").split()


def _without_subject(words: list[str]) -> list[str]:
    """Both "is the person wearing a hat" and "a photo of a person who is wearing a hat" give "wearing a hat"."""
    if words[:3] == ["a", "photo", "of"]:
        words = words[3:]
    words = list(dropwhile(english.AUXILIARIES.__contains__, words))
    if len(words) > 1 and words[0] in ("a", "the") and words[1] in english.ANYONE:
        words = words[2:]
    elif len(words) > 1 and words[0] in english.ANYONE and not _is_noun(words[1:]):  # not "street lamps"
        words = words[1:]
    return list(dropwhile(english.AUXILIARIES.__contains__, words))


def _affirmed(words: list[str], subject: str) -> Phrase:
    who = SUBJECTS[subject]
    first, *rest = words
    if first in english.OWNING and rest:
        return _having(rest, who)
    if _is_verb(words) or (first in english.PREPOSITIONS and rest):
        link = [
            _PARTICIPLE_OF.get(first, first),
            *takewhile((english.PREPOSITIONS | english.PARTICLES).__contains__, rest),
        ]
        thing = _with_article(words[len(link) :])
        return Phrase(" ".join([who, *link, thing]).strip(), thing if link[0] in english.TAKING_AN_OBJECT else "")
    if _names_the_subject(words, subject):
        return Phrase(_with_article([*words[:-1], english.PLAINER.get(words[-1], words[-1])]))
    if _is_adjective(words[-1]) and _head(words) == words[-1]:
        return Phrase(_with_article([*words, who.split()[-1]]))
    if _is_adjective(_head(words)) or words[-1] in english.PARTICLES:  # partly hidden by a car; far away
        return Phrase(" ".join([who, *words]))
    return _having(words, who)


def _having(words: list[str], who: str) -> Phrase:
    thing = _with_article(words)
    link = "wearing" if _head(words) in _WORN else "with"
    return Phrase(f"{who} {link} {thing}", thing)


def _with_article(words: list[str]) -> str:
    if not words:
        return ""
    text = " ".join(words)
    head = _head(words)
    is_plural = head.endswith("s") and head not in english.SINGULARS_IN_S
    if words[0] in english.DETERMINERS or is_plural or head in english.UNCOUNTED or _is_adjective(head):
        return text
    starts_with_vowel = text.startswith(tuple("aeiou")) and not text.startswith(("uni", "use", "eu"))
    return f"{'an' if starts_with_vowel else 'a'} {text}"


def _head(words: list[str]) -> str:
    """The noun that the rest describes: "bag" in "red bag on the shoulder"."""
    following = takewhile(lambda word: word not in english.PREPOSITIONS | english.TAKING_AN_OBJECT, words[1:])
    return [words[0], *following][-1]


def _names_the_subject(words: list[str], subject: str) -> bool:
    """As "a blurry person", "police officer" and "child running" do, and "child seat" does not."""
    nouns = english.KINDS[subject] | english.ANYONE
    acts = any(word in nouns and _is_verb(words[at + 1 :]) for at, word in enumerate(words))
    return acts or _head(words) in nouns


def _is_noun(words: list[str]) -> bool:
    small_words = english.AUXILIARIES | english.NEGATIONS | english.OWNING | english.PREPOSITIONS
    return not (words[0] in small_words or _is_verb(words) or _is_adjective(words[0]))


def _is_verb(words: list[str]) -> bool:
    if not words:
        return False
    first = _PARTICIPLE_OF.get(words[0], words[0])
    if first in english.TAKING_AN_OBJECT:
        return True
    is_compound = len(words) == 2 and words[1] in english.NAMED_BY_THEIR_USE
    return first.endswith("ing") and first not in english.NOUNS_IN_ING and not is_compound


def _is_adjective(word: str) -> bool:
    return word in english.ADJECTIVES or (word.endswith(("ed", "less")) and word not in english.NOUNS_IN_ED)
