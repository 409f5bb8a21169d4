"""Each step runs in a child process that is killed, or loses its database or disk, at seeded points."""

import itertools
import multiprocessing
import os
import random
import resource
import signal

import fiftyone as fo
import pytest
import torch
from pymongo.collection import Collection
from pymongo.errors import ServerSelectionTimeoutError

import pearl_ops as po
from pearl_ops.store import runs
from pearl_ops.vision.detector import Detector, Prediction
from pearl_ops.vision.interface import Backbone
from tests.helpers import SHIRTS, figure, make_dataset, planted_dataset, voc, write

WRITES = [
    "bulk_write",
    "replace_one",
    *(f"{verb}_{n}" for verb in ("insert", "update", "delete") for n in ("one", "many")),
]
POINTS = 4
LAST_WRITES = 16
forking = multiprocessing.get_context("fork")


def started(work, prepare=lambda: None):
    def child():
        torch.set_num_threads(1)  # a fork does not inherit the pool's threads
        prepare()
        work()

    process = forking.Process(target=child)
    process.start()
    return process


def finished(process):
    process.join(120)
    process.kill()
    return process.exitcode


def before_each_write(action):
    for name in WRITES:
        write = getattr(Collection, name)
        setattr(Collection, name, lambda *given, _write=write, **named: action() or _write(*given, **named))
    aggregate = Collection.aggregate
    Collection.aggregate = lambda self, stages, *given, **named: (
        (stages and "$merge" in stages[-1] and action()) or aggregate(self, stages, *given, **named)
    )


def killed():
    os.kill(os.getpid(), signal.SIGKILL)


def database_gone():
    raise ServerSelectionTimeoutError("stopped")


def interruptions(fresh, work):
    """Yields ``fresh()`` after ``work`` on it failed at one of its writes, and at all later ones."""
    writes, subject = forking.Value("i"), fresh()
    count = lambda: setattr(writes, "value", writes.value + 1)  # noqa: E731
    assert finished(started(lambda: work(subject), lambda: before_each_write(count))) == 0
    # The switch from old to new comes last.
    candidates = range(writes.value)[-LAST_WRITES:] if "POINTS" not in os.environ else range(writes.value)
    points = random.Random(0).sample(candidates, min(len(candidates), int(os.environ.get("POINTS", POINTS))))
    for point, fail in zip(points, itertools.cycle([killed, database_gone])):
        subject, counter = fresh(), itertools.count()

        def prepare(point=point, fail=fail, counter=counter):
            before_each_write(lambda: next(counter) >= point and fail())

        assert finished(started(lambda subject=subject: work(subject), prepare)) != 0
        yield subject


@pytest.fixture
def people(tmp_path):
    write(tmp_path, {f"{n}.png": figure("red" if n % 2 else "blue", size=(64, 128 + n)) for n in range(6)})
    return lambda: make_dataset([([{"bounding_box": [0, 0, 1, 1]}], [])] * 6, f"{tmp_path}/{{}}.png", (64, 128))


def stored(dataset, *names):
    dataset.reload()
    return dataset.values([f"ground_truth.detections.{name}" for name in names or ("tag_shirt", "measured_blur")])


@pytest.fixture(scope="module")
def worked_on(tmp_path_factory, tiny_model):
    """A dataset with predictions, tags, reviews and a report, and the folder of its images and results."""
    folder = write(tmp_path_factory.mktemp("worked"), {f"{n}.png": figure("red", size=(64, 128)) for n in range(6)})
    for name, images in (("old.csv", range(4)), ("new.csv", range(2, 6))):
        write(folder, {name: "image,x,y,w,h,score\n" + "".join(f"{n}.png,0,0,64,128,0.9\n" for n in images)})
    dataset = make_dataset([([{"bounding_box": [0, 0, 1, 1]}], [])] * 6, f"{folder}/{{}}.png", (64, 128))
    dataset.delete_sample_field("predictions")
    po.import_predictions(dataset, folder / "old.csv")
    po.tag(dataset, "ground_truth", SHIRTS, tiny_model)
    po.find_weaknesses(dataset, key="found")
    review = po.review(dataset, "shirt = red")
    review.answer({item.id: {"shirt": "blue"} for item in review.page(3)})
    return dataset, folder


def state_of(dataset):
    """The values as any program reads them, then the values and the runs as our next step finds them."""

    def values():
        names = "tag_shirt", "tag_shirt_confidence", "tag_trousers", "reviewed_shirt", "found_outcome"
        return stored(dataset, *names), dataset.values("predictions.detections.confidence")

    as_left = values()
    report = po.load_report(dataset, "found")
    settings = {key: run.settings | {"current_at": None} for key, run in runs.list_runs(dataset).items()}
    return as_left, (values(), settings, report.misses)


@pytest.mark.parametrize("step", ["predictions", "detection", "tags", "report"])
def test_after_an_interruption_the_old_result_or_the_new_is_there_whole(step, worked_on, tiny_model, monkeypatch):
    base, folder = worked_on
    work = {
        "predictions": lambda dataset: po.import_predictions(dataset, folder / "new.csv", overwrite=True),
        "detection": lambda dataset: po.detect(dataset, model=Counting(), overwrite=True),
        "tags": lambda dataset: po.tag(dataset, "ground_truth", SHIRTS, tiny_model, scoring="naive"),
        "report": lambda dataset: po.find_weaknesses(dataset.skip(1), confidence=0.95, key="found"),
    }[step]
    work(whole := base.clone())
    monkeypatch.delattr(Backbone, "encode_crops")  # finishing must not encode again
    (old_values, old), (new_values, new) = state_of(base), state_of(whole)
    assert old_values != new_values
    for dataset in interruptions(base.clone, work):
        as_left, as_found = state_of(dataset)
        assert as_left in (old_values, new_values)
        assert as_found in (old, new)
        work(dataset)
        assert state_of(dataset)[1] == new


class Counting(Detector):
    labels = ("person",)

    def __init__(self):
        self.name, self.revision, self.calls = "counting", "1", 0

    def predict(self, image, *, min_confidence):
        self.calls += 1
        return [Prediction("person", [0, 0, 1, 1], image.height / 200)]


def test_detection_redoes_only_the_rest(people):
    for dataset in interruptions(people, lambda dataset: po.detect(dataset, "found", Counting())):
        dataset.reload()
        done = len(dataset.exists("found")) if dataset.has_field("found") else 0
        po.detect(dataset, "found", detector := Counting())
        assert detector.calls == 6 - done
        assert dataset.values("found.detections.confidence") == [[(128 + n) / 200] for n in range(6)]


@pytest.mark.parametrize("earlier", [0, 2])
def test_an_import_leaves_the_old_dataset_or_the_new(earlier, tmp_path):
    files = {f"{n}.xml": voc(("person", 1, 1, 20, 50)) for n in range(3)} | {f"{n}.jpg": (200, 100) for n in range(3)}
    write(tmp_path, files)
    names = (f"interrupted {earlier} {n}" for n in itertools.count())

    def fresh():
        return po.import_dataset(tmp_path, name=next(names), max_samples=earlier).name if earlier else next(names)

    for name in interruptions(fresh, lambda name: po.import_dataset(tmp_path, name=name, overwrite=True)):
        assert (len(fo.load_dataset(name, reload=True)) if fo.dataset_exists(name) else 0) in (earlier, 3)
        dataset = po.import_dataset(tmp_path, name=name, overwrite=True)
        assert dataset.persistent and dataset.count("ground_truth.detections") == 3


def test_a_full_disk_is_named_and_harms_nothing(people, tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("PEARL_OPS_CACHE", str(tmp_path / "cache"))
    dataset, report = people(), po.find_weaknesses(planted_dataset(lambda _: False, images=10))
    saved = report.save(tmp_path / "report.json").read_bytes()

    def work():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        with pytest.raises(po.PearlOpsError, match="free some disk"):
            po.tag(dataset, "ground_truth", SHIRTS, tiny_model)
        with pytest.raises(po.PearlOpsError, match="cannot be written"):
            report.save(tmp_path / "report.json")
        os._exit(0)

    assert finished(started(work)) == 0
    assert (tmp_path / "report.json").read_bytes() == saved
    assert po.tag(dataset, "ground_truth", SHIRTS, tiny_model).tagged == 6


def test_two_taggings_at_once_keep_both(people, tiny_model):
    dataset, prefixes = people(), ("one_", "two_", "three_")
    tag = lambda prefix: po.tag(dataset, "ground_truth", SHIRTS, tiny_model, prefix=prefix)  # noqa: E731
    assert [finished(process) for process in [started(lambda p=p: tag(p)) for p in prefixes]] == [0, 0, 0]
    first, *others = stored(dataset, *(f"{prefix}shirt" for prefix in prefixes))
    assert others == [first, first] and [None] not in first
    assert len(runs.list_runs(dataset, "tags")) == 3
    assert all(dataset.has_field(f"ground_truth.detections.{prefix}trousers") for prefix in prefixes)


def test_two_taggings_of_one_field_leave_the_settings_that_made_its_tags(people, tiny_model):
    def tag(dataset, scoring):
        po.tag(dataset, "ground_truth", SHIRTS, tiny_model, scoring=scoring)

    dataset, alone = people(), people()
    processes = [started(lambda rule=rule: tag(dataset, rule)) for rule in ("naive", "region")]
    assert [finished(process) for process in processes] == [0, 0]
    dataset.reload()
    (run,) = runs.list_runs(dataset, "tags").values()
    tag(alone, run.settings["scoring"])
    assert stored(dataset, "tag_shirt_confidence") == stored(alone, "tag_shirt_confidence")


def test_an_edit_during_tagging_is_kept(people, tiny_model):
    dataset, edited = people(), []

    def edit(*_):
        if not edited:
            sample = dataset.first()
            sample.ground_truth.detections[0].tags = ["checked"]
            sample.ground_truth.detections.insert(0, fo.Detection(label="car", bounding_box=[0, 0, 1, 1]))
            edited.append(sample.save())

    po.tag(dataset, "ground_truth", SHIRTS, tiny_model, progress=edit)
    labels, tags, shirts = (column[0] for column in stored(dataset, "label", "tags", "tag_shirt"))
    assert (labels, tags) == (["car", "person"], [[], ["checked"]])
    assert shirts[0] is None and shirts[1] in ("red", "blue")
