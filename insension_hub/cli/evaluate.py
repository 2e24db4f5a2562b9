from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from insension_hub.cli.common import OptionalConfig, find_resident, find_settings
from insension_hub.errors import HubError
from insension_hub.messages.words import COMMUNICATIONS

if TYPE_CHECKING:
    from insension_hub.evaluation.splits import Sample
    from insension_hub.rules.parts import Entry


def evaluate(
    what: Annotated[str, typer.Argument(metavar="TABLE|ID", help="A labelled table, or a resident's id.")],
    hold_out: Annotated[
        Literal["sessions", "one"], typer.Option(help="Whole sessions, or one example a state.")
    ] = "sessions",
    model: Annotated[list[str] | None, typer.Option(help="Only this model. May be repeated.", metavar="NAME")] = None,
    experiments: Annotated[bool, typer.Option(help="Run the posture paper's experiments too.")] = True,
    plots: Annotated[Path, typer.Option(help="Where to save the plots.", metavar="DIR")] = Path("evaluation"),
    config: OptionalConfig = None,
) -> None:
    """Score every model on held-out episodes, and save plots."""
    from rich.console import Console

    from insension_hub.evaluation import report, scores
    from insension_hub.recognition.models import LEARNERS
    from insension_hub.rules.values import suggest

    if unknown := [name for name in model or () if name not in LEARNERS]:
        raise HubError(f"--model: there is no `{unknown[0]}`. {suggest(unknown[0], LEARNERS)}")
    people, passport = _people(what, config)
    splits = [split for samples in people for split in scores.folds(samples, hold_out, (), passport)]
    if not splits:
        fix = "Add labels from another session, or use --hold-out one" if hold_out == "sessions" else "Add labels"
        raise HubError(f"{what}: too few labelled episodes to hold any out and still learn two states. {fix}")
    console = Console(highlight=False, markup=False)
    held = "whole sessions" if hold_out == "sessions" else "one example a state"
    console.print(f"{sum(map(len, people))} episodes, {len(splits)} splits, holding out {held}.\n")
    results = {name: scores.score(LEARNERS[name], splits, overrule=name != "unique") for name in model or LEARNERS}
    report.show(console, results)
    plots.mkdir(parents=True, exist_ok=True)
    report.plot_scores(plots, results)
    if experiments:
        from insension_hub.evaluation.experiments import NOISE_LEVELS, PRESENTATIONS, emergence, under_noise

        noisy = under_noise(splits)
        rows = {name: [report.percent(share) for share in shares] for name, shares in noisy.items()}
        title = "Balanced accuracy in %, by the variance of added noise"
        report.table(console, title, ["system", *(f"{level:.0%}" for level in NOISE_LEVELS)], rows)
        report.plot_lines(
            plots / "noise.png", noisy, NOISE_LEVELS, ("Added noise", "share of variance", "balanced accuracy, %")
        )
        labels = ("Emergence of each label in CALM", "presentations", "right so far, %")
        report.plot_lines(plots / "emergence.png", emergence(max(people, key=len)), range(1, PRESENTATIONS + 1), labels)
    console.print(f"Plots are in {plots}")


def _people(what: str, config: Path | None) -> tuple[list[list["Sample"]], tuple["Entry", ...]]:
    """Each person's samples. Feelings and communication are separate questions, so they are split like two people."""
    from insension_hub.annotations import tables
    from insension_hub.evaluation.splits import Sample
    from insension_hub.storage.store import Store

    passport: tuple[Entry, ...] = ()
    if "." in what or "/" in what:
        episodes = tables.read(Path(what), labelled=True)
        found = [
            (each.person, Sample(each.clip, each.label, each.session or each.name)) for each in episodes if each.label
        ]
    else:
        settings = find_settings(config)
        resident, rules = find_resident(settings.rules_dir, what)
        with closing(Store.if_there(settings.data_dir)) as store:
            taught = [each for each in store.labels.taught(resident) if each.label.certain and not each.label.sign]
        passport = rules.passport
        found = [
            (resident, Sample(t.clip, t.label.word, t.label.session or str(t.label.start // 3600), t.label.room))
            for t in taught
        ]
    people: dict[tuple[str, bool], list[Sample]] = {}
    for person, sample in found:
        people.setdefault((person, sample.label in COMMUNICATIONS), []).append(sample)
    return list(people.values()), passport
