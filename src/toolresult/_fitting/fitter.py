"""The one fitter. `fit_messages` applies the cures of its problems, and `validate` prints their reasons."""

from dataclasses import replace

from .._apis.edits import Edits
from .._apis.history import Path, message_index
from .order import order_problems
from .pairing import pairing_problems
from .problem import Check, Conversation, Cure, Problem
from .results import result_problems
from .shapes import shape_problems
from .token_budget import token_problems

# Each counts on the cures of those before it.
_CHECKS: tuple[Check, ...] = (shape_problems, pairing_problems, result_problems, token_problems, order_problems)


def problems_in(conversation: Conversation) -> list[Problem]:
    """Those of the messages as they stand, in their order."""
    problems = [problem for check in _CHECKS for problem in check(conversation)]
    return sorted(problems, key=lambda problem: message_index(problem.path))


def fitted(conversation: Conversation, checks: tuple[Check, ...] = _CHECKS) -> tuple[Conversation, list[str]]:
    """A copy that the API takes, and the warnings for the caller."""
    warnings: list[str] = []
    # By their numbers, since a cure may move them. None adds or removes one.
    stale: set[int] = set()
    for check in checks:
        edits = Edits()
        applied: set[Cure] = set()
        stale_paths: set[Path] = set()
        for problem in check(conversation):
            if problem.cure is not None and problem.cure not in applied:
                applied.add(problem.cure)
                warnings += problem.cure(edits)
            if problem.warning is not None:
                warnings.append(problem.warning)
            stale_paths.update(problem.stale_thinking)
        if stale_paths:
            stale.update(number for number, path in enumerate(conversation.history.thinking) if path in stale_paths)
        conversation = _edited(conversation, edits)
    return _without_thinking(conversation, stale), warnings


def _edited(conversation: Conversation, edits: Edits) -> Conversation:
    if not edits:
        return conversation
    return replace(conversation, messages=edits.applied(conversation.messages))


def _without_thinking(conversation: Conversation, stale: set[int]) -> Conversation:
    """Claude refuses a thinking block if a message before it has changed since it was written."""
    edits = Edits()
    for number in stale:
        edits.replace(conversation.history.thinking[number], [])
    return _edited(conversation, edits)
