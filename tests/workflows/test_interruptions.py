"""Each step runs in a child process that is killed, or loses its database or disk, at seeded points."""

import itertools
import multiprocessing
import os
import random
import resource
import signal
from contextlib import suppress

import fiftyone as fo
import pytest
import torch
from pymongo.collection import Collection
from pymongo.errors import ServerSelectionTimeoutError

import pearl_ops as po
from pearl_ops.vision.backbone import Backbone
from pearl_ops.vision.detector import Detector, Prediction
from pearl_ops.workflows import runs
from tests.helpers import SHIRTS, figure, make_dataset, planted_dataset, voc, write

WRITES = [
    "bulk_write",
    "replace_one",
    *(f"{verb}_{n}" for verb in ("insert", "update", "delete") for n in ("one", "many")),
]
POINTS = 4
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


def killed():
    os.kill(os.getpid(), signal.SIGKILL)


def database_gone():
    raise ServerSelectionTimeoutError("stopped")


def interruptions(fresh, work):
    """Yields ``fresh()`` after ``work`` on it failed at one of its writes, and at all later ones."""
    writes, subject = forking.Value("i"), fresh()
    count = lambda: setattr(writes, "value", writes.value + 1)  # noqa: E731
    assert finished(started(lambda: work(subject), lambda: before_each_write(count))) == 0
    points = random.Random(0).sample(range(writes.value), min(writes.value, int(os.environ.get("POINTS", POINTS))))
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


def test_tagging_finishes_without_encoding_again(people, tiny_model, monkeypatch):
    def tag(dataset):
        return po.tag(dataset, "ground_truth", SHIRTS, tiny_model)

    tag(whole := people())
    monkeypatch.delattr(Backbone, "encode_crops")
    for dataset in interruptions(people, tag):
        dataset.reload()
        if any(run.settings["status"] == "complete" for run in runs.list_runs(dataset, "tags").values()):
            assert stored(dataset) == stored(whole)
        tag(dataset)
        assert stored(dataset) == stored(whole)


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


def test_an_import_is_whole_or_absent(tmp_path):
    files = {f"{n}.xml": voc(("person", 1, 1, 20, 50)) for n in range(3)} | {f"{n}.jpg": (200, 100) for n in range(3)}
    write(tmp_path, files)
    names = (f"interrupted {n}" for n in itertools.count())
    for name in interruptions(lambda: next(names), lambda name: po.import_dataset(tmp_path, name=name)):
        assert not fo.dataset_exists(name) or len(fo.load_dataset(name)) == 3
        dataset = po.import_dataset(tmp_path, name=name)
        assert dataset.persistent and dataset.count("ground_truth.detections") == 3


def test_a_report_is_whole_or_absent():
    base = planted_dataset(lambda person: person["coat"] == "$a", images=50)
    sizes = [weak.size for weak in po.find_weaknesses(base.clone(), depth=1).slices]
    for dataset in interruptions(base.clone, lambda dataset: po.find_weaknesses(dataset, depth=1)):
        dataset.reload()
        with suppress(po.PearlOpsError):
            assert [len(weak.view()) for weak in po.load_report(dataset).slices] == sizes
        assert [len(weak.view()) for weak in po.find_weaknesses(dataset, depth=1).slices] == sizes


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
