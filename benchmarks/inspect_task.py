"""The study as an Inspect AI task: the same requests, schemas and cached prefix.

Its scorer is one exact match, which is far less work than cmbench's thirteen measures.
"""

import json
import os

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, ContentText, ResponseSchema
from inspect_ai.scorer import Score, Target, accuracy, scorer, stderr
from inspect_ai.solver import Generate, TaskState, solver


@solver
def ask(contracts: dict):
    schemas = {track: ResponseSchema(name="reply", json_schema=schema) for track, schema in contracts.items()}

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return await generate(
            state, max_tokens=1024, cache_prompt=True, response_schema=schemas[state.metadata["track"]]
        )

    return solve


@scorer(metrics=[accuracy(), stderr()])
def exact():
    async def score(state: TaskState, target: Target) -> Score:
        try:
            answer = str(json.loads(state.output.completion).get("answer"))
        except ValueError:
            answer = ""
        return Score(value=int(answer.casefold() == target.text.casefold()), answer=answer)

    return score


@task
def study() -> Task:
    with open(os.environ["REQUESTS"], encoding="utf-8") as lines:  # noqa: PTH123
        requests = [json.loads(line) for line in lines]
    samples = [
        Sample(
            input=[
                ChatMessageSystem(content=request["system"]),
                ChatMessageUser(content=[ContentText(text=request[part]) for part in ("context", "prompt")]),
            ],
            target=request["reference"],
            metadata={name: request[name] for name in ("track", "item_id", "arm", "replicate")},
        )
        for request in requests
    ]
    return Task(samples, solver=ask({request["track"]: request["contract"] for request in requests}), scorer=exact())
