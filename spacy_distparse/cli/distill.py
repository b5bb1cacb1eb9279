"""`distparse teacher`, `pick-text`, `label` and `student`: the steps of distillation."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from tqdm import tqdm

from ..errors import DistparseError
from .train import Device, GpuId, Overwrite, training_device

app = typer.Typer()


def _count(text: str) -> int | None:
    """A workflow cannot leave an option out, so it gives "" for the default."""
    if text and not text.isdecimal():
        raise typer.BadParameter(f"{text!r} is not a whole number, 0 or more.")
    return int(text) if text else None


def _count_option(help: str) -> Any:
    return typer.Option(parser=_count, metavar="N", help=help)


Layers = Annotated[
    int | None, _count_option("Keep its lowest layers; 0 is all. A default encoder keeps 8.")
]
Rank = Annotated[int | None, _count_option("Of the adapters, 16 by default; 0 tunes every weight.")]
Epochs = Annotated[float, typer.Option(min=0, help="A small treebank is read more often.")]


@app.command("teacher")
def teacher(
    train: Annotated[Path, typer.Argument(help="The treebank to learn from.")],
    dev: Annotated[Path, typer.Argument(help="Held-out sentences, for calibrating.")],
    output: Annotated[Path, typer.Option(help="The teacher is saved in model-last here.")],
    lang: Annotated[str, typer.Option(help="A spaCy language code, or xx.")],
    text: Annotated[
        Path | None, typer.Option(help="Plain text to learn from too, a paragraph a line.")
    ] = None,
    transformer: Annotated[str, typer.Option(help="A Hugging Face name or folder.")] = "",
    layers: Layers = None,
    rank: Rank = None,
    epochs: Epochs = 3,
    device: Device = "cpu",
    gpu_id: GpuId = -1,
    overwrite: Overwrite = False,
    start_from: Annotated[
        str, typer.Option(help="A teacher to tune. Beyond English, xx_ud_trf if it is installed.")
    ] = "",
    word_list: Annotated[str, typer.Option(help="Real lemmas: a file, or WordNet's folder.")] = "",
) -> None:
    """Fine-tune a transformer on a treebank, as a slow and accurate pipeline."""
    device = training_device(device, gpu_id)
    from ..workflows.distil.teacher import train_teacher

    train_teacher(
        train,
        dev,
        output,
        lang=lang,
        text=text,
        transformer=transformer,
        layers=layers,
        rank=rank,
        epochs=epochs,
        device=device,
        overwrite=overwrite,
        start_from=start_from or None,
        word_list=Path(word_list) if word_list else None,
    )


@app.command("joint-teacher")
def joint_teacher(
    treebanks: Annotated[list[Path], typer.Argument(help="Training files in any languages.")],
    output: Annotated[Path, typer.Option(help="The teacher is saved in model-last here.")],
    transformer: Annotated[str, typer.Option(help="A Hugging Face name or folder.")] = "",
    layers: Layers = None,
    rank: Rank = None,
    epochs: Epochs = 3,
    device: Device = "cpu",
    gpu_id: GpuId = -1,
    overwrite: Overwrite = False,
) -> None:
    """Fine-tune one transformer on several treebanks' trees, for `teacher --start-from`."""
    device = training_device(device, gpu_id)
    from ..workflows.distil.teacher import train_joint_teacher

    train_joint_teacher(
        treebanks,
        output,
        transformer=transformer,
        layers=layers,
        rank=rank,
        epochs=epochs,
        device=device,
        overwrite=overwrite,
    )


@app.command("pick-text")
def pick_text(
    text: Annotated[Path, typer.Argument(help="A paragraph a line, or whatever `parse` reads.")],
    model: Annotated[str, typer.Option(help="The student whose doubts count.")],
    words: Annotated[int, typer.Option(min=1, help="About how many to keep.")],
    output: Annotated[Path, typer.Option(help="A text file for `label`.")],
    labels: Annotated[str, typer.Option(help="Arcs that matter most, such as nsubj,obj.")] = "",
    wrapped: Annotated[bool, typer.Option(help="Blank lines separate the paragraphs.")] = False,
    short: Annotated[bool, typer.Option(help="Only questions, commands and headlines.")] = False,
) -> None:
    """Keep the sentences that a student is least sure of, the hardest first."""
    from ..treebank.file_kinds import output_kind
    from ..treebank.textfiles import check_not_an_input, open_output
    from ..workflows.distil.hard_text import pick_hard_text

    output_kind(output, ["text"], "text")
    check_not_an_input(output, [text])
    chosen = labels.replace(",", " ").split()
    with open_output(output) as file:
        lines = pick_hard_text(text, model, words, labels=chosen, wrapped=wrapped, short=short)
        file.writelines(f"{line}\n".encode() for line in lines)


@app.command("label")
def label(
    text: Annotated[Path, typer.Argument(help="A paragraph a line, or whatever `parse` reads.")],
    teacher: Annotated[str, typer.Option(help="A pipeline that parses: a folder or a package.")],
    output: Annotated[Path, typer.Option(help="The folder of shards. A rerun resumes.")],
    wrapped: Annotated[bool, typer.Option(help="Blank lines separate the paragraphs.")] = False,
    max_words: Annotated[int, typer.Option(min=0, help="Stop after this many; 0 is all.")] = 0,
    shard_words: Annotated[int, typer.Option(min=1, help="The words in a shard.")] = 50_000,
    int8: Annotated[bool, typer.Option(help="Run a transformer with 8-bit weights.")] = False,
    device: Annotated[str, typer.Option(help="A torch device, such as cuda.")] = "cpu",
    workers: Annotated[int, typer.Option(min=1, help="Processes on this machine.")] = 1,
    ray: Annotated[str | None, typer.Option(help="The address of a Ray cluster.")] = None,
) -> None:
    """Label plain text with a teacher's trees, head probabilities, tags and sentences."""
    from ..workflows.distil.label_text import label_text

    sizes = label_text(
        text,
        teacher,
        output,
        wrapped=wrapped,
        max_words=max_words,
        shard_words=shard_words,
        int8=int8,
        device=device,
        workers=workers,
        ray=ray or None,
    )
    with tqdm(total=max_words or None, unit=" words", unit_scale=True, disable=None) as progress:
        for size in sizes:
            progress.update(size)


@app.command("student")
def student(
    labelled: Annotated[
        Path, typer.Argument(help="What `label` wrote, or any parser's CoNLL-U: a file or folder.")
    ],
    output: Annotated[Path, typer.Option(help="The folder of the finished pipeline.")],
    teacher: Annotated[str | None, typer.Option(help="The pipeline that labelled it.")] = None,
    lang: Annotated[str | None, typer.Option(help="Its language, without --teacher.")] = None,
    train: Annotated[Path | None, typer.Option(help="A treebank to mix in.")] = None,
    dev: Annotated[Path | None, typer.Option(help="For choosing and calibrating.")] = None,
    entities: Annotated[Path | None, typer.Option(help="An IOB file to learn from too.")] = None,
    dev_entities: Annotated[
        Path | None, typer.Option(help="An IOB file, for calibrating entities.")
    ] = None,
    passes: Annotated[float, typer.Option(min=0.01, help="Over the labelled text.")] = 10,
    config: Annotated[Path | None, typer.Option(help="In place of configs/student.cfg.")] = None,
    word_list: Annotated[str, typer.Option(help="Real lemmas: a file, or WordNet's folder.")] = "",
    names: Annotated[
        Literal["fog", "spacy"],
        typer.Option(help="spacy names the components as en_core_web_sm does."),
    ] = "fog",
    start_from: Annotated[str, typer.Option(help="An earlier student to go on from.")] = "",
    width: Annotated[int, typer.Option(min=0, help="Of the BiLSTM; 0 keeps the config's.")] = 0,
    vocabulary: Annotated[int, typer.Option(min=0, help="The most words; 0 likewise.")] = 0,
    megabytes: Annotated[
        float, typer.Option(min=0, help="Drop rare words to fit; 0 is no limit.")
    ] = 0,
    learn_rate: Annotated[
        float, typer.Option(min=0, help="0 is the config's, or half of that with --start-from.")
    ] = 0,
    gold_share: Annotated[
        float | None, typer.Option(min=0, max=0.8, help="The treebank's share of the words.")
    ] = None,
    batch_words: Annotated[int, typer.Option(min=0, help="In one step; 0 keeps the config's.")] = 0,
    device: Annotated[
        str, typer.Option(help="A torch device, such as cpu or cuda. Keeps the text in memory.")
    ] = "",
    gpu_id: GpuId = -1,
    overwrite: Overwrite = False,
) -> None:
    """Train a small, calibrated pipeline on labelled text, with or without a treebank."""
    if device and gpu_id >= 0:
        raise DistparseError("Give either --device or --gpu-id.")
    chosen = training_device(device or "cpu", gpu_id)
    from ..workflows.distil.student import train_student

    train_student(
        labelled,
        teacher,
        output,
        train=train,
        dev=dev,
        entities=entities,
        dev_entities=dev_entities,
        lang=lang,
        passes=passes,
        config=config,
        word_list=Path(word_list) if word_list else None,
        names=names,
        start_from=start_from or None,
        width=width,
        vocabulary=vocabulary,
        megabytes=megabytes,
        learn_rate=learn_rate,
        gold_share=gold_share,
        device=chosen,
        in_memory=bool(device),
        overwrite=overwrite,
        batch_words=batch_words,
    )
