"""Reads a fleet run's folder: its frozen trials and prompts, and its journals.

responses.jsonl has each turn's reply, tools.jsonl what its calls returned, and outcomes.jsonl what each merge did.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cmbench.config.runs import SETTINGS, settings_in
from cmbench.errors import UserError
from cmbench.models.conversation import Conversation, Exchange, Tool, ToolCall
from cmbench.rotation.checkout import as_written
from cmbench.rotation.json_calls import in_json, parse_calls
from cmbench.rotation.layout import OUTCOMES, TOOLS
from cmbench.rotation.trial import Trial
from cmbench.rotation.verdict import verdict
from cmbench.runs import journal
from cmbench.runs.folder import CUT, RESPONSES, read_cut, read_extractions, read_frozen
from cmbench.runs.instrument import sha256

FLEET_SETTINGS = (*SETTINGS, "trials", "arms", "agents", "turns", "tool_calls", "products")

Entry = dict[str, Any]


class FleetCell(NamedTuple):
    """One fleet: an arm on a trial."""

    trial: int
    arm: str


class Turn(NamedTuple):
    trial: int
    arm: str
    agent: int
    turn: int

    def __str__(self) -> str:
        return f"trial {self.trial}, arm {self.arm}, agent {self.agent}, turn {self.turn}"


@dataclass(frozen=True)
class FleetRun:
    """A fleet run's contents, which a collector updates as it appends to the journals.

    `set_aside` has the turns of fleets whose requests were truncated.
    """

    manifest: dict[str, Any]
    trials: dict[int, Trial]
    prompts: dict[str, Any]
    responses: dict[Turn, Entry] = field(default_factory=dict)
    results: dict[Turn, Entry] = field(default_factory=dict)
    outcomes: dict[FleetCell, Entry] = field(default_factory=dict)
    extractions: list[Entry] = field(default_factory=list)
    set_aside: list[Entry] = field(default_factory=list)

    @classmethod
    def of(cls, manifest: dict[str, Any], files: Mapping[str, str]) -> "FleetRun":
        trials = (Trial.of(json.loads(text)) for name, text in files.items() if name.startswith("trials/"))
        return cls(manifest, {trial.number: trial for trial in trials}, json.loads(files["prompts.json"]))

    @property
    def cells(self) -> list[FleetCell]:
        return [FleetCell(trial, arm) for trial in self.trials for arm in self.manifest["arms"]]

    @property
    def agents(self) -> range:
        return range(1, self.manifest["agents"] + 1)

    @property
    def paid(self) -> list[Entry]:
        return [*self.responses.values(), *self.extractions, *self.set_aside]

    def judged(self, cell: FleetCell) -> bool:
        return verdict(self.outcomes.get(cell), self.trials[cell.trial])[0] is not None

    def tools(self, arm: str) -> tuple[Tool, ...]:
        return tuple(Tool(**tool) for tool in self.prompts["tools"][arm])

    def turns(self, cell: FleetCell, agent: int) -> list[Turn]:
        """An agent's turns that have a reply."""
        every = (Turn(*cell, agent, number + 1) for number in range(self.manifest["turns"]))
        return [turn for turn in every if turn in self.responses]

    def calls(self, turn: Turn) -> tuple[ToolCall, ...]:
        response = _sendable(self.responses[turn])
        if self.manifest["tool_calls"] == "json":
            return _sendable_calls(parse_calls(response["reply"]))
        return tuple(ToolCall(**call) for call in response["tool_calls"])

    def done(self, cell: FleetCell, agent: int) -> Iterator[tuple[ToolCall, Entry]]:
        """Each call of an agent's that was carried out, with its result."""
        for turn in self.turns(cell, agent):
            if turn in self.results:
                yield from zip(self.calls(turn), self.results[turn]["results"], strict=True)

    def edits(self, cell: FleetCell, agent: int) -> dict[str, str]:
        return {r["wrote"]: as_written(call.input["content"]) for call, r in self.done(cell, agent) if "wrote" in r}

    def notice(self, turn: Turn) -> str:
        """The message that an agent gets after a turn: the others' notes, and the turns left."""
        others = [turn._replace(agent=agent) for agent in self.agents if agent != turn.agent]
        notes = [
            self.prompts["note"].format(agent=other.agent, note=result["noted"])
            for other in others
            for result in self.results.get(other, {}).get("results", [])
            if "noted" in result
        ]
        idle = [] if self.calls(turn) else [self.prompts["idle"]]
        return "\n".join([*notes, *idle, self.prompts["turns_left"].format(left=self.manifest["turns"] - turn.turn)])

    def conversation(self, turn: Turn) -> Conversation:
        """Build the request for a turn.

        It follows from the journals alone, so a resumed fleet asks what it would have.
        """
        exchanges = tuple(
            Exchange(
                _sendable(self.responses[earlier]["reply"]),
                self.calls(earlier),
                tuple(result["output"] for result in self.results[earlier]["results"]),
                self.notice(earlier),
                _sendable(self.responses[earlier].get("thinking")),
            )
            for earlier in (turn._replace(turn=number) for number in range(1, turn.turn))
        )
        # Agents get different seeds, or a fleet would be one agent three times. Arms share them.
        seed = self.manifest["seed"] + 1000 * turn.trial + turn.agent
        task = self.prompts["tasks"][str(turn.trial)]
        native = Conversation(self.prompts["system"], task, exchanges, self.tools(turn.arm), None, seed)
        return in_json(native) if self.manifest["tool_calls"] == "json" else native

    def request_hash(self, conversation: Conversation) -> str:
        return sha256(json.dumps([*settings_in(self.manifest).values()]) + conversation.canonical)


def _sendable(value: Any) -> Any:
    """Replace lone surrogates, which are stored as they came but can be neither sent back nor written to a file."""
    return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))


def _sendable_calls(calls: tuple[ToolCall, ...]) -> tuple[ToolCall, ...]:
    return tuple(ToolCall(*_sendable([call.id, call.name, call.input])) for call in calls)


def open_fleet_run(folder: Path) -> FleetRun:
    """Open a run, refusing a turn that is stored twice or that does not follow from those before it."""
    run, rows = FleetRun.of(*read_frozen(folder, FLEET_SETTINGS)), {}
    is_void = partial(_is_void, _void_rows(folder))
    for name, entries in ((RESPONSES, run.responses), (TOOLS, run.results)):
        for row, entry in journal.read(folder / name):
            turn = Turn(*_key(entry, Turn._fields, f"{folder / name}, row {row}"))
            if is_void(name, row, entry):
                run.set_aside.extend([entry] if name == RESPONSES else [])
                continue
            if turn in entries:
                raise UserError(f"{folder / name}, row {row}: duplicates {turn}")
            entries[turn], rows[name, turn] = entry, row
    for (name, turn), row in rows.items():
        if not _follows(run, turn, name):
            raise UserError(f"{folder / name}, row {row}: does not follow from the run's earlier turns ({turn})")
    for row, entry in journal.read(folder / OUTCOMES):  # a later attempt replaces one that measured nothing
        cell = FleetCell(*_key(entry, FleetCell._fields, f"{folder / OUTCOMES}, row {row}"))
        if not is_void(OUTCOMES, row, entry):
            run.outcomes[cell] = entry
    run.extractions.extend(read_extractions(folder))
    return run


def _void_rows(folder: Path) -> dict[FleetCell, dict[str, int] | None]:
    """Find the fleets that went on from a reply to a truncated request, which makes all that they did void.

    Once one has been restarted, only its lines up to the row given for each journal are.
    """
    if not (cut := read_cut(folder)):
        return {}
    stored = [*(entry for _, entry in journal.read(folder / RESPONSES)), *read_extractions(folder)]
    used = {(entry.get("request_hash"), entry.get("time"), entry.get("seconds")) for entry in stored}
    return {
        FleetCell(line["trial"], line["arm"]): line.get("restarted_after")
        for line in cut
        if "restarted_after" in line or (line["request_hash"], line["time"], line.get("seconds")) in used
    }


def _is_void(void: Mapping[FleetCell, dict[str, int] | None], name: str, row: int, entry: Entry) -> bool:
    rows = void.get(FleetCell(entry["trial"], entry["arm"]), {})
    return rows is None or row <= rows.get(name, 0)


def restart_cut_fleets(folder: Path) -> None:
    """Mark the void fleets as restarted, so that what they store from now on counts.

    The caller holds the run's lock.
    """
    if cells := [cell for cell, rows in _void_rows(folder).items() if rows is None]:
        names = (RESPONSES, TOOLS, OUTCOMES)
        ends = {name: max((row for row, _ in journal.read(folder / name)), default=0) for name in names}
        journal.Journal(folder / CUT).append(*({**cell._asdict(), "restarted_after": ends} for cell in cells))


def _key(entry: Entry, names: tuple[str, ...], where: str) -> list[Any]:
    if wrong := [name for name in names if not isinstance(entry.get(name), str if name == "arm" else int)]:
        raise UserError(f"{where}: has no valid {', '.join(wrong)}")
    return [entry[name] for name in names]


def _follows(run: FleetRun, turn: Turn, name: str) -> bool:
    try:
        if name == TOOLS:
            return len(run.results[turn]["results"]) == len(run.calls(turn))
        return bool(run.responses[turn]["request_hash"] == run.request_hash(run.conversation(turn)))
    except (LookupError, TypeError):
        return False
