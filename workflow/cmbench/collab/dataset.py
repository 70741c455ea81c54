"""A world as a dataset: what a run with the default settings would ask, with the references and the scorer's key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cmbench.collab.arms import ARMS, Arm
from cmbench.collab.ask import prompts
from cmbench.collab.ask.contexts import Contexts
from cmbench.collab.ask.frozen import frozen_path, within
from cmbench.collab.score.key import Key
from cmbench.collab.score.run import scorers
from cmbench.collab.world import World
from cmbench.collab.world.families import is_answerable
from cmbench.collab.world.families.own import frozen_families
from cmbench.collab.world.stored import world_files
from cmbench.config.runs import RunConfig
from cmbench.report.tables import Row
from cmbench.runs.instrument import pretty_json
from cmbench.runs.journal import encode

_DEFAULTS = RunConfig(name="", world="", model="")


@dataclass
class Dataset:
    """`materials` are each organisation's world and key, laid out as in a run."""

    arms: Mapping[str, Arm]
    track_arms: Mapping[str, Sequence[str]]
    questions: list[Row] = field(default_factory=list)
    contexts: list[Row] = field(default_factory=list)
    materials: dict[str, str] = field(default_factory=dict)

    def add(self, organisation: str, world: World) -> None:
        contexts = Contexts(world, self.arms, _DEFAULTS, {}, alone=True)
        shown = {arm: contexts.texts[contexts.name("", arm, 1)] for arm in self.arms}
        self.contexts += (
            {"context_id": within(organisation, arm), "organisation": organisation, "arm": arm, "text": text}
            for arm, text in shown.items()
        )
        order = [record.record_id for record in prompts.scope_order(world, _DEFAULTS.seed)]
        key, worded = Key(world, order, contexts.handles), {item.item_id: item.question for item in world.items}
        for track in prompts.CONTRACTS:
            tasks = prompts.tasks(world, track, _DEFAULTS.seed)
            arms = [arm for arm in self.arms if arm not in ARMS or arm in self.track_arms.get(track, ARMS)]
            for item_id, scorer in scorers(key, track).items():
                named, family = within(organisation, item_id), scorer.about.get("family", "")
                self.questions += (
                    {
                        **{"id": f"{track}/{named}/{arm}", "track": track, "organisation": organisation},
                        **{"item_id": named, "family": family, "answerable": is_answerable(family), "arm": arm},
                        **{"context_id": within(organisation, arm), "question": worded[item_id] if family else ""},
                        **{"prompt": tasks[item_id], "reference": scorer.reference},
                    }
                    for arm in arms
                )
        files = {f"world/{name}": text for name, text in world_files(world).items()}
        files["key.json"] = pretty_json(
            {"scope_order": order, "handles": contexts.handles, "families": frozen_families(world)}
        )
        self.materials |= {frozen_path(organisation, name): text for name, text in files.items()}

    def files(self) -> dict[str, str]:
        return {
            "questions.jsonl": "".join(map(encode, self.questions)),
            "contexts.jsonl": "".join(map(encode, self.contexts)),
            "prompts.json": pretty_json({"system": prompts.SYSTEM, "contracts": prompts.CONTRACTS}),
            **self.materials,
        }
