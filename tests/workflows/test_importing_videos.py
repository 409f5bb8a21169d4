import fiftyone as fo
import pytest

import pearl_ops as po
from pearl_ops.store import samples
from pearl_ops.workflows.ingest.importing import import_settings
from tests.helpers import write
from tests.readers.test_placing import INFO, MOT, bdd, film
from tests.readers.test_scenes import BDD, IMAGE
from tests.workflows.test_importing import comparable


def test_the_documents_and_the_schema_are_those_of_add_samples(tmp_path, monkeypatch):
    monkeypatch.setattr(samples, "BATCH_SIZE", 2)
    labels = bdd(2)
    labels[0] |= {"attributes": {"weather": "rain", "light": "red"}, "labels": [BDD | {"id": "a"}]}
    labels[1] |= {"attributes": {"weather": "rain", "light": "green"}, "labels": []}
    video = film(write(tmp_path, {"labels/val/walk.json": labels}) / "walk.mp4", 12, rate=30)
    ours = po.import_dataset(tmp_path)

    metadata = fo.VideoMetadata(size_bytes=video.stat().st_size, mime_type="video/mp4", total_frame_count=12)
    metadata.frame_width, metadata.frame_height = IMAGE
    metadata.frame_rate = ours.first().metadata.frame_rate
    metadata.duration = 12 / metadata.frame_rate
    assert metadata.frame_rate == pytest.approx(30)
    sample = fo.Sample(filepath=str(video), tags=["val"], metadata=metadata, weather="rain", video="walk")
    person = fo.Detection(label="pedestrian", bounding_box=[0.05, 0.2, 0.15, 0.4], index=1, track_id="walk/a")
    sample.frames[1] = fo.Frame(ground_truth=fo.Detections(detections=[person]), light="red")
    sample.frames[7] = fo.Frame(ground_truth=fo.Detections(), light="green")
    theirs = fo.Dataset()
    theirs.media_type = "video"
    theirs.add_frame_field("ground_truth", fo.EmbeddedDocumentField, embedded_doc_type=fo.Detections)
    theirs.add_frame_field("ground_truth.detections.track_id", fo.StringField)
    theirs.add_samples([sample], progress=False)

    for collection in ("_sample_collection", "_frame_collection"):
        documents = [list(getattr(dataset, collection).find()) for dataset in (ours, theirs)]
        assert comparable(documents[0], []) == comparable(documents[1], [])
    for fields in ("sample_fields", "frame_fields"):
        schemas = [dataset._doc.to_dict()[fields] for dataset in (ours, theirs)]
        assert comparable(schemas[0], []) == comparable(schemas[1], [])
    assert ours.list_indexes() == theirs.list_indexes()
    assert ours.values("frames.frame_number") == [[1, 7]]
    assert {"first_frame": 0, "frame_step": 6}.items() <= import_settings(ours).items()


def test_a_second_import_returns_the_dataset_while_it_holds_the_boxes(tmp_path):
    film(write(tmp_path, MOT) / "walk.mp4")
    first = po.import_dataset(tmp_path)
    assert first.values("frames.ground_truth.detections.index", unwind=True) == [7]
    assert po.import_dataset(tmp_path).name == first.name
    first.clear_frames()
    assert po.import_dataset(tmp_path).name != first.name


def test_max_samples_counts_labelled_frames(tmp_path):
    film(write(tmp_path, MOT) / "walk.mp4")
    assert po.import_dataset(tmp_path, max_samples=3).count("frames") == 3


def test_plain_videos_are_unlabelled(tmp_path):
    for name in ("day/a.mp4", "night/a.mp4"):
        film(tmp_path / name)
    dataset = po.import_dataset(tmp_path)
    assert dataset.values("video") == ["day/a", "night/a"]
    assert dataset.count_sample_tags() == {"unlabelled": 2}
    assert dataset.count("frames") == 0
    assert po.import_dataset(tmp_path).name == dataset.name


def test_a_folder_of_frames_gets_its_frame_rate(tmp_path):
    dataset = po.import_dataset(write(tmp_path, MOT | INFO | {"walk/img1/000002.jpg": IMAGE}))
    assert dataset.distinct("frame_rate") == [10]
