"""Nothing that a detector failed on is left out, unless the user says that it never saw it."""

import pytest

import pearl_ops as po
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.pairs import Pairs
from pearl_ops.store.detection_targets import Filling
from pearl_ops.store.scope import Scope
from tests.helpers import coco, make_dataset, write

pytestmark = pytest.mark.filterwarnings("ignore::pearl_ops.PearlOpsWarning")
VIDEOS = ("east", "north", "west")


@pytest.fixture
def dataset():
    """Two frames of each video, with one person in each."""
    made = make_dataset([([{}], None, {"video": video, "frame": frame}) for video in VIDEOS for frame in (1, 2)])
    made.delete_sample_field("predictions")
    return made


def row(score=0.9):
    return f"1,1,101,101,100,200,{score},-1,-1,-1\n"


def scores(dataset):
    """In the first frame of each video: None where the detector has not seen it."""
    return dataset.values("predictions.detections.confidence")[::2]


def counted(dataset):
    return Pairs.of(Scope.of(dataset), "predictions", "ground_truth", Kind())


def test_videos_without_results_are_missed_until_the_user_says_otherwise(dataset, tmp_path):
    write(tmp_path, {"east.txt": row()})
    with pytest.warns(po.PearlOpsWarning, match=r"4 images \(video north, video west\), so everyone there counts as"):
        po.import_predictions(dataset, tmp_path)
    assert scores(dataset) == [[0.9], [], []]
    assert len(counted(dataset).images) == 6
    assert "4 images of videos or splits without results" in counted(dataset).notes[0]

    write(tmp_path, {"results_north.txt": ""})
    assert "never saw 2 images (video west)" in str(po.import_predictions(dataset, tmp_path, partial=True))
    assert scores(dataset) == [[0.9], [], None]
    assert len(counted(dataset).images) == 4


def test_a_view_says_what_the_detector_saw(dataset, tmp_path):
    po.import_predictions(dataset.limit(4), write(tmp_path, {"east.txt": row(), "west.txt": row()}))
    assert scores(dataset) == [[0.9], [], None]


@pytest.mark.parametrize("files", [{"r.json": "[]"}, {"r.csv": "image,x,y,w,h\n"}, {}])
def test_empty_results_miss_everyone(dataset, tmp_path, files):
    assert "counts as missed" in str(po.import_predictions(dataset, write(tmp_path, files)))
    assert scores(dataset) == [[], [], []]


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_file_for_each_video_in_a_call_each(dataset, tmp_path, overwrite):
    files = {"east.txt": row(0.6), "north.txt": "", "west.txt": row(0.8)}
    for name in files:
        result = po.import_predictions(dataset, write(tmp_path, files) / name, overwrite=overwrite)
    assert scores(dataset) == [[0.6], [], [0.8]]
    assert "missed" not in str(result)


def test_a_new_detector_is_not_credited_with_what_the_old_one_found(dataset, tmp_path):
    write(tmp_path, {"old/east.txt": row(), "old/west.txt": row(), "new/east.txt": row(0.7), "none.json": "[]"})
    po.import_predictions(dataset, tmp_path / "old")
    with pytest.raises(po.PearlOpsError, match="already holds other boxes"):
        po.import_predictions(dataset, tmp_path / "new")
    po.import_predictions(dataset, tmp_path / "new", overwrite=True)
    assert scores(dataset) == [[0.7], [], []]
    po.import_predictions(dataset, tmp_path / "none.json", overwrite=True)
    assert scores(dataset) == [[], [], []]


def test_importing_again_changes_only_what_the_files_changed(dataset, tmp_path):
    po.import_predictions(dataset, write(tmp_path, {"east.txt": row(), "west.txt": row()}))
    first_id = dataset.first().predictions.detections[0].id
    (tmp_path / "west.txt").unlink()
    po.import_predictions(dataset, tmp_path)
    assert scores(dataset) == [[0.9], [], []]
    assert dataset.first().predictions.detections[0].id == first_id
    with pytest.raises(po.PearlOpsError, match="already holds the labels"):
        po.import_predictions(dataset, tmp_path, "ground_truth", overwrite=True)


def test_images_that_a_detector_was_given_but_did_not_finish_are_missed(dataset):
    given = dataset.values("id")[:4]
    Filling(Scope.of(dataset), "predictions", {"model": "stopped"}, given).finish(unread=given)
    with pytest.warns(po.PearlOpsWarning, match="did not finish 4 images"):
        assert len(counted(dataset).images) == 4


def test_a_split_without_results_is_missed_and_class_ids_are_those_of_their_own_split(tmp_path):
    box = {"bbox": [10, 20, 30, 40]}
    val = coco([box], ["b.jpg"], first_id=20) | {"categories": [{"id": 1, "name": "car"}]}
    dataset = po.import_dataset(write(tmp_path / "data", {"train.json": coco([box]), "val.json": val}))
    write(tmp_path, {"r.json": [box | {"image_id": 20, "category_id": 1}]})
    assert "1 images (split train)" in str(po.import_predictions(dataset, tmp_path / "r.json"))
    assert dataset.values("predictions.detections.label") == [[], ["car"]]


def test_results_for_other_videos_are_listed_by_video(dataset, tmp_path):
    write(tmp_path, {"east.txt": row(), "south.txt": row() + row().replace("1", "2", 1)})
    assert "no image for 2 frames of 'south'" in str(po.import_predictions(dataset, tmp_path))
