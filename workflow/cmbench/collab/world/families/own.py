"""Loads, checks and freezes a user's own question families. Their code runs once for a world.

A run freezes that data, and so is scored the same way with or without the code.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from datetime import date
from functools import partial
from typing import Any

from cmbench.collab.world import AnswerRules, FieldClass, Item, Record, World
from cmbench.collab.world.families import Family, Question, Topic
from cmbench.collab.world.items import numbered
from cmbench.config.user_code import UserCode

_RULES = [field.name for field in fields(AnswerRules) if field.name not in ("answer", "compares")]
_CHOICES = {
    "judged_as": ["value", "team", "document", "yes-no"],
    "rests_on": ["record", "value", "owner"],
    "classes": [str(carried.name).lower() for carried in FieldClass],
    "measures": ["m1", "m2", "m3", "m4", "m7", "m8"],
}


def with_own_families(world: World, declared: Mapping[str, str], subjects: Iterable[tuple[str, str]]) -> World:
    """Add the declared families to a world. One that has no items yet gets questions about the `subjects`."""
    topics, guarded = [Topic(world, *subject) for subject in subjects], {}
    for name, address in declared.items():
        code = UserCode(f"family {name}", f"families.{name}", address)
        family = _checked(code)
        if all(item.family != name for item in world.items):
            asked = [(topic, question) for topic in topics for question in _questions(code, family, topic)]
            where = code.place(family.questions)
            world = replace(world, items=(*world.items, *(replace(i, where=where) for i in numbered(name, asked))))
        compares = partial(_compared, code, family) if family.compares else None
        guarded[name] = replace(family, answer=partial(_answer, code, family), compares=compares)
    return with_frozen_families(world, frozen_families(replace(world, own_families=guarded)))


def with_frozen_families(world: World, frozen: Mapping[str, Mapping[str, Any]]) -> World:
    """Add the families that a run stored to a world, without running the user's code."""
    return replace(world, own_families={name: _thawed(data) for name, data in frozen.items()}) if frozen else world


def frozen_families(world: World) -> dict[str, dict[str, Any]]:
    """The rules and every possible answer of a world's own families, as JSON for `with_frozen_families`."""
    frozen = {}
    for name, family in world.own_families.items():
        items, compares = [item for item in world.items if item.family == name], family.compares
        frozen[name] = {rule: getattr(family, rule) for rule in _RULES} | {
            "answers": {
                i.item_id: {r.record_id: family.answer(world, i, r) for r in world.competing(i)} for i in items
            },
            "compared": {i.item_id: compares(world, i).record_id for i in items} if compares else {},
        }
    return frozen


def _thawed(data: Mapping[str, Any]) -> AnswerRules:
    def compares(world: World, item: Item) -> Record:
        return next(r for r in world.competing(item) if r.record_id == data["compared"][item.item_id])

    return AnswerRules(
        **{rule: data[rule] for rule in _RULES if rule in data},
        answer=lambda _, item, record: data["answers"][item.item_id][record.record_id],
        compares=compares if data["compared"] else None,
    )


def _checked(code: UserCode) -> Family:
    family = code.load()
    if not isinstance(family, Family):
        raise code.mistake(f"must be a Family, not {type(family).__name__}")
    if fault := next(_faults(family), ""):
        raise code.mistake(fault)
    return family


def _faults(family: Family) -> Iterator[str]:
    for rule in _RULES:
        given, allowed = getattr(family, rule), _CHOICES.get(rule)
        kind = {"asks": str, "needs": str, "judged_as": str, "rests_on": str}.get(rule, list if allowed else bool)
        if not isinstance(given, list | tuple if kind is list else kind):
            yield f"has {rule}={given!r}, which is not a {kind.__name__}"
        for choice in given if kind is list else [given]:
            if allowed and choice not in allowed:
                yield f"has {choice!r} in {rule}, which takes {', '.join(allowed)}"
    if "m1" not in family.measures:
        yield "must have m1 among its measures"
    if family.judged_as != "value" and {"m7", "m8"} & set(family.measures):
        yield "can have m7 and m8 only if it is judged as a value"
    if family.rests_on == "owner" and family.judged_as != "team":
        yield "rests on the owner, who is then its answer, so it must be judged as a team"


def _questions(code: UserCode, family: Family, topic: Topic) -> Iterator[Question]:
    found: Any = code.call(family.questions, topic)
    for question in [found] if isinstance(found, str | Question) else code.call(list, found or ()):
        if not (isinstance(question, Question) and isinstance(question.text, str) and question.text.strip()):
            raise code.mistake(f"must give a Question with some text, not {question!r}", family.questions)
        if question.day is not None and type(question.day) is not date:
            raise code.mistake(f"asks about the day {question.day!r}, which is not a date", family.questions)
        if question.team not in ("", *topic.world.teams):
            raise code.mistake(f"asks about {question.team!r}, which is not a team", family.questions)
        yield replace(question, text=" ".join(question.text.split()))


def _answer(code: UserCode, family: Family, world: World, item: Item, record: Record) -> str:
    answer = code.call(family.answer, world, item, record)
    allowed = {
        "value": isinstance(answer, str) and answer.strip(),
        "team": answer in world.teams,
        "document": any(answer == other.source for other in world.competing(item)),
        "yes-no": answer in ("yes", "no"),
    }
    if not allowed[family.judged_as]:
        wanted = {"value": "text", "team": "a team", "document": "a source on its subject", "yes-no": "'yes' or 'no'"}
        cause = f"answers {item.item_id} from {record.record_id} with {answer!r}, not {wanted[family.judged_as]}"
        raise code.mistake(cause, family.answer)
    return str(answer)


def _compared(code: UserCode, family: Family, world: World, item: Item) -> Record:
    record: Record = code.call(family.compares, world, item)
    if record not in world.competing(item):
        raise code.mistake(f"must compare {item.item_id} with a record on its subject, not {record!r}", family.compares)
    return record
