import csv
import sys
from pathlib import Path
from typing import Annotated

import typer

from insension_hub.cli.common import good_rules
from insension_hub.errors import HubError
from insension_hub.messages.words import ModelName, as_text, word


def classify(
    table: Annotated[Path, typer.Argument(help="The episodes to label.")],
    train: Annotated[Path, typer.Option(help="The labelled episodes.", metavar="TABLE")],
    model: ModelName = "auto",
    rules: Annotated[Path | None, typer.Option(help="Use each person's passport from here.", metavar="DIR")] = None,
    alone: Annotated[
        bool, typer.Option(help="Do not take a person's unlabelled episodes as her ordinary range.")
    ] = False,
) -> None:
    """Fit one model for each person in a table, and print a label for each episode of another."""
    from insension_hub.annotations import tables
    from insension_hub.evaluation.splits import Answer, Sample, Split, judges
    from insension_hub.recognition.models import LEARNERS

    passports = {word(name): hers.passport for name, hers in good_rules(rules).items()} if rules else {}
    known, asked = tables.read(train, labelled=True), tables.read(table, labelled=False)
    people: dict[str, tuple[list[Sample], list[Sample]]] = {word(episode.person): ([], []) for episode in asked}
    for episode in known:
        if word(episode.person) in people:
            people[word(episode.person)][0].append(Sample(episode.clip, episode.label, episode.session))
    samples = [Sample(episode.clip) for episode in asked]
    for episode, sample in zip(asked, samples, strict=True):
        people[word(episode.person)][1].append(sample)
    splits = []
    for person, (given, hers) in people.items():
        unlabelled = () if alone else [window for each in (*given, *hers) if not each.label for window in each.windows]
        split = Split([each for each in given if each.label], hers, unlabelled, passports.get(person, ()))
        if not split.taught:
            raise HubError(f"{train}: has no labelled episode of {person!r}. Add some, or remove her from {table}")
        if set(split.lessons.names).isdisjoint(hers[0].windows[0].names):
            raise HubError(f"{table}: has none of the inputs that {train} has for {person!r}. Use the same columns")
        splits.append(split)
    answers: dict[Sample, Answer] = {}
    for split, judge in zip(splits, judges(LEARNERS[model], splits, overrule=model != "unique"), strict=True):
        answers |= dict(zip(split.asked, judge.answers([sample.windows for sample in split.asked]), strict=True))
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["person", "episode", "label", "confidence"])
    for episode, sample in zip(asked, samples, strict=True):
        answer = answers[sample]
        out.writerow([*map(as_text, (episode.person, episode.name, answer.label)), f"{answer.confidence:.3f}"])
