"""Transforms: a query for each partition of the first input, or one for all."""

import functools
import re
from collections.abc import Callable
from typing import Any

from database import Database, digest
from inputs import Input
from ledger import WHOLE, Ledger, Recipe, as_json
from other_dates import require_no_orphan
from result import Outcome, Result
from run import Run
from sqlscan import nestable, outside_influence

QueryFunction = Callable[[list[tuple[str, str]]], str]  # of the inputs, each an alias and a table
QueryLoader = Callable[[Database, dict[str, Any]], QueryFunction]


class Transform:
    def __init__(self, db: Database, run: Run, ledger: Ledger, spec: dict[str, Any], load_query: QueryLoader) -> None:
        self.db, self.run, self.spec, self.load_query = db, run, spec, load_query
        self.inputs = [Input(db, run, ledger, each) for each in spec["inputs"]]
        self.dates = run.dates_in(spec.get("sql", ""))
        self.result = Result(db, run, ledger, spec, partitioned=spec.get("partitioned", False))
        self.influence = ""

    @functools.cached_property
    def function(self) -> QueryFunction:
        return self.load_query(self.db, self.spec)

    def query(self) -> str:
        """Returns the query for the rows that the inputs show now."""
        if "sql" in self.spec:
            return nestable(self.run.text(self.spec["sql"]))
        return nestable(self.function([(self.inputs[i].alias, self.inputs[i].name) for i in self.spec["slots"]]))

    def checked(self, recipe: Recipe, query: str) -> Recipe:
        """Returns a recipe that is never fresh, if the query reads more than its inputs."""
        influence = "" if self.result.override else outside_influence(query, [each.name for each in self.inputs])
        if influence and not self.influence:
            print(f"{self.spec['address']} reads {influence}, which is not among its inputs, so each run computes it")
            self.influence = influence
        return recipe._replace(inputs="") if influence else recipe

    def without_names(self, query: str) -> str:
        """Returns the query with a number for each input, since a new id alone changes no row."""
        numbers = {each.name: f"#{i}" for i, each in enumerate(self.inputs)}
        return re.sub(r"\w+", lambda word: numbers.get(word[0], word[0]), query)

    def reduce(self) -> Outcome:
        dates = dict(self.dates)
        for each in self.inputs:
            each.show(list(each.pieces.values()))
            dates |= each.dates()
        inputs: list[Any] = [each.describe() for each in self.inputs]
        if self.result.override:
            return self.result.refresh({WHOLE: Recipe(self.spec["fingerprint"], as_json(inputs), dates)}, lambda _: self.query())
        query = self.query()
        if "code" in self.spec:
            inputs.append(digest(self.without_names(query)))  # Python may look at the clock, or at a Variable
        recipe = self.checked(Recipe(self.spec["fingerprint"], as_json(inputs), dates), query)
        return self.result.refresh({WHOLE: recipe}, lambda _: query)

    def map(self) -> Outcome:
        mapped, *others = self.inputs
        if cut := mapped.cut_by_date():
            raise ValueError(
                f"the run's date chooses only some rows of the partition {cut[0]}, so a run for another date would replace them."
                " Partition the input by its date, or move the condition from partition_filters into the SQL"
            )
        for each in others:
            each.show(list(each.pieces.values()))
        shared = [mapped.shape, *(each.describe() for each in others)]
        dates = self.dates | {code: value for each in others for code, value in each.filter_dates.items()}
        wanted = {}
        for key, piece in mapped.pieces.items():
            is_cut = piece.rows != piece.record.rows  # or else the filters only choose it, and any date may do that
            wanted[key] = Recipe(self.spec["fingerprint"], as_json([piece.describe(), *shared]), dates | mapped.filter_dates if is_cut else dates)

        def query(key: str | None) -> str:
            mapped.show([] if key is None else [mapped.pieces[key]])
            text = self.query()
            if key is not None:
                wanted[key] = self.checked(wanted[key], text)
            return text

        stands_at_date = mapped.stands_at_date()  # so whole partitions of later dates would lie beside cut ones

        def has_source(key: str) -> bool:
            is_edited = self.result.records[key].recipe.fingerprint != self.result.fingerprint
            return not stands_at_date and (key in mapped.all_pieces or mapped.awaits_backfill(key, is_edited))

        self.result.choose_by(mapped.filter_dates, has_source)
        require_no_orphan(self.result, self.spec)
        return self.result.refresh(wanted, query)


def run_transform(db: Database, run: Run, ledger: Ledger, spec: dict[str, Any], load_query: QueryLoader) -> Outcome:
    transform = Transform(db, run, ledger, spec, load_query)
    return transform.map() if spec.get("partitioned") else transform.reduce()
