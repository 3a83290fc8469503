"""What an API would refuse in a conversation as it stands. These are the things that `fit_messages` changes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from .._apis.api import Terms
from .._apis.history import Found, History, Path, Spot
from .._apis.limits import Limits
from .._content.blocks import IMAGE
from .._content.centre import Media, Note, Text
from .._content.mime import essence
from .budget import REQUEST, request_cap, weight
from .media import are_many, caps_of, refusal, shares_of
from .spots import as_sent, is_checked, is_left_alone
from .text import length_of
from .turn import id_faults


def faults_of(terms: Terms, messages: Sequence[Any], history: History) -> list[tuple[Path, str]]:
    """Each with its path, in the order of the messages."""
    spots = history.own + [spot for found in history.results for spot in found.inside + found.after]
    spots.sort(key=lambda spot: spot.path[0])
    is_crowd = are_many(shares_of([spot.item for spot in spots]), terms.limits)
    limits, ids = terms.limits.among_many() if is_crowd else terms.limits, set[str]()
    faults = [(spot.path + spot.key, why) for spot in spots if (why := spot_fault(terms, spot, limits))]
    for found in history.results:
        faults += [(found.path, why) for why in id_faults(terms, found.id, ids)]
        faults += _result_faults(terms, found)
    faults += _over_the_caps(terms, messages, spots)
    return sorted(faults, key=lambda fault: fault[0][0])


def spot_fault(terms: Terms, spot: Spot, limits: Limits) -> str | None:
    item = spot.item
    if spot.fault or is_left_alone(terms, spot):
        return spot.fault
    if isinstance(item, Text) and spot.data is not None and terms.not_as_object:
        keys = (found["refused"] for found in terms.not_as_object.finditer(item.text))
        return next((f"JSON with the key {key} must be sent as text" for key in keys if key), None)
    if not isinstance(item, Media):
        return None
    first = as_sent(terms, spot)[0]
    if isinstance(first, Note):
        return first.words.partition(" was left out: ")[2] or first.words
    if not isinstance(first, Media):
        return f"{item.mime} must be sent as text"
    if first.mime != (item.mime if item.tag == IMAGE else essence(item.mime)) or first.tag != item.tag:
        return f"it is sent as {item.tag} of type {item.mime}, but its bytes are {first.mime}"
    why = refusal(terms, first, limits)
    is_crowds = why and why != refusal(terms, first, terms.limits)
    return f"{why}, which holds above {limits.many_images:,.0f} images" if is_crowds else why


def _result_faults(terms: Terms, found: Found) -> Iterator[tuple[Path, str]]:
    for spot in found.inside:
        media = spot.item
        is_taken = isinstance(media, Media) and is_checked(terms, spot) and terms.takes_after(media)
        if isinstance(media, Media) and is_taken and not terms.takes_inside(media, found.failed):
            where = "a failed result" if terms.takes_inside(media, False) else "a result"
            yield spot.path, f"{where} cannot hold this {media.tag}; send it after the results"
    if found.is_mute_failure:
        yield found.path, "a failed result must have some text"
    if broken := terms.limits.broken_by(text_characters=length_of([spot.item for spot in found.inside])):
        yield found.path, f"its text is {broken}"


def _over_the_caps(terms: Terms, messages: Sequence[Any], spots: list[Spot]) -> Iterator[tuple[Path, str]]:
    """Once for each limit, at the place where it is passed."""
    caps, used = caps_of(terms, terms.limits), Counter[str]()
    del caps["total_bytes"]  # The size of the request says the same.
    for spot in spots:
        used.update(shares := shares_of([spot.item]))
        passed = [
            name for name, cap in caps.items() if used[name] > cap >= max(used[name] - shares[name], shares[name])
        ]
        for name in passed[:1]:
            yield spot.path, f"from here on the conversation is over the limit {name}={caps[name]:,.0f}"
    size, cap = 0, request_cap(terms, terms.limits)
    for index, message in enumerate(messages):
        if (size := size + weight(message)) > cap:
            yield (index,), f"from here on the conversation is over {cap:,.0f} bytes, the limit on {REQUEST}"
            return
