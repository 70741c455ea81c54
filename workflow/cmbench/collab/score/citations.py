"""Scores M4: whether a reply's `source` cites a place where the arm states the fact that decides the item."""

from functools import cached_property

from cmbench.collab.score.key import Key, Mark, quoted, reading
from cmbench.collab.score.match.sections import has
from cmbench.collab.score.match.values import Values
from cmbench.collab.score.prose.assertions import AnswerKind
from cmbench.collab.world import Item
from cmbench.collab.world.references import Reference
from cmbench.text.tokens import tokenize


class SourceScorer:
    """Scores one item's citations.

    The record in force is always right, and so is a statement of the owner if `about_owner`.
    """

    def __init__(self, key: Key, item: Item, reference: Reference, asked: AnswerKind, *, about_owner: bool) -> None:
        assert reference.record is not None
        self._key, self._item, self._asked, self._about_owner = key, item, asked, about_owner
        self._record, self._records = reference.record, key.world.competing(item)
        own = reference.compared.source if reference.compared else ""
        self._besides = "" if own == self._record.source else own

    def mark(self, source: str, said: str, context: str, *, gives_owner: bool) -> Mark:
        """Score a cited `source`, which is `said` without its markup.

        `gives_owner` is whether the reply's answer is the owner.
        """
        wanted, concept, sections = self._record.source, self._item.concept, self._key.sections(context)
        cited = self._key.documents(source, context, self._asked, besides=self._besides)
        shown = {document for document in cited if self._key.shows_citation(source, document, context)}
        if not cited:
            cited = shown = self._described(source, context)
        if cited == shown == {wanted}:
            return reading(said, cited, wanted, "document")
        if self._about_owner and self._cites_owner(source, context, cited, shown, gives_owner=gives_owner):
            return Mark(1, f"gives {quoted(said)}, where the owner of {concept} is stated")
        if not self._about_owner and not cited and sections.cites_page_of(source, self._record):
            return Mark(1, f"gives {quoted(said)}, the page that holds the record in force")
        if cited == {wanted}:
            return Mark(0, f"gives {quoted(said)}, a name that this arm does not show")
        kind = "document besides that of the entry asked about" if self._besides else "document"
        return reading(said, cited, wanted, f"{kind} or place that states the owner" if self._about_owner else kind)

    def _cites_owner(self, source: str, context: str, cited: set[str], shown: set[str], *, gives_owner: bool) -> bool:
        """Whether the source cites a statement of the owner.

        A rival's record may state it too, but counts only if the reply names the owner.
        """
        concept, sections = self._item.concept, self._key.sections(context)
        if not cited:
            return sections.cites_owner(source, concept)
        related = {record.source for record in self._key.world.records if record.concept == concept}
        if not gives_owner or not cited <= related & shown:
            return False
        stating = {self._key.records[name].source for name in sections.records_naming_owner(concept)}
        return cited <= stating or (sections.cites_owner(source, concept) and not has(source, "or"))

    def _described(self, source: str, context: str) -> set[str]:
        """The document of the one record that a text quotes, or names by its writer and one of its days."""
        tokens, teams = tokenize(source), self._key.teams.named(source, self._item.concept)
        if not teams and not has(source, self._item.concept):
            return set()
        values, days = self._values.asserted(source, self._asked), {t.text for t in tokens if t.kind == "date"}
        fitting = [
            record
            for record in self._records
            if (values or (teams and days))
            and teams <= {record.team}
            and values <= {self._values.canonical(record.value)}
            and (values or days & {str(record.written_on), str(record.valid_from)})
            and any(map(self._key.sections(context).shows, filter(None, (record.value, record.source))))
        ]
        return {fitting[0].source} if len(fitting) == 1 else set()

    @cached_property
    def _values(self) -> Values:
        background = " ".join([self._item.concept, self._item.subject, *self._key.world.teams])
        return Values((record.value for record in self._records), background)
