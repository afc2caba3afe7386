"""Words that show a passage to be about something other than any finite variables, or not to be asserted."""

import re
from collections.abc import Iterator

from proofcheck.notes.context import vocabulary
from proofcheck.notes.context.facts import Doubt, Grade

FOREIGN_SHARE = 1 / 12  # of a sentence's words: English has a few of them too, such as "son" and "con"


def scene_doubts(text: str, is_heading: bool = False) -> Iterator[Doubt]:
    """A heading weighs less than a sentence, since not all that is under it is on its subject."""
    words = text.split()
    if found := re.search(vocabulary.PARTICULAR, text):
        reason = f"the text speaks of “{found[0]}”, which is not read"
        yield Doubt(Grade.SLIGHT if is_heading else Grade.SERIOUS, reason, of_scene=True)
    if "discrete" not in words and (found := re.search(vocabulary.CONTINUOUS, text)):
        reason = f"the text speaks of “{found[0]}”, and only finite variables are checked"
        yield Doubt(Grade.QUIET if is_heading else Grade.OUT_OF_REACH, reason)
    is_foreign = len(vocabulary.FOREIGN.intersection(words)) > FOREIGN_SHARE * len(words) + 0.5
    if is_foreign or re.search(vocabulary.OTHER_SCRIPT, text):
        yield Doubt(Grade.SERIOUS, "the text around it is not in English")


def denial_in(text: str) -> Doubt | None:
    for pattern, what in ((vocabulary.UNASSERTED, "does not assert"), (vocabulary.QUALIFIED, "qualifies")):
        if found := re.search(pattern, text):
            words = re.sub(r"#\d*", "", found[0]).strip(": ")
            return Doubt(Grade.QUIET, f"the text {what} it (“{words}”)")
    return None
