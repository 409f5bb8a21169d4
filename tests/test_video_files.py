import numpy as np
import pytest
from PIL import Image

from pearl_ops import PearlOpsError
from pearl_ops.core import video
from pearl_ops.core.images import load_rgb, read_header
from tests.videos import write_video

COUNT = 40


def frames():
    """Each frame's number is its shade."""
    return [Image.new("RGB", (64, 32), (5 * number,) * 3) for number in range(1, COUNT + 1)]


def number_in(path, number):
    return round(np.mean(load_rgb(video.frame_path(path, number))) / 5)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.mov"])
def test_any_frame_in_any_order(tmp_path, name):
    path = write_video(tmp_path / name, frames())
    wanted = [*range(1, COUNT + 1), *np.random.default_rng(0).integers(1, COUNT + 1, 30).tolist()]
    assert [number_in(path, number) for number in wanted] == wanted
    assert (video.probe(path).frames, video.probe(path).frame_rate) == (COUNT, pytest.approx(10))


def test_frames_in_order_need_one_reader(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.mp4", frames())
    number_in(path, 1)
    monkeypatch.delattr(video, "_open_file")
    assert [number_in(path, number) for number in (2, 3, 17, 40)] == [2, 3, 17, 40]


def test_a_variable_frame_rate_keeps_each_frames_number_and_time(tmp_path):
    stamps = np.cumsum([0, *np.random.default_rng(0).choice([20, 50, 400], COUNT - 1)]).tolist()
    path = write_video(tmp_path / "a.mp4", frames(), stamps=stamps)
    assert [number_in(path, number) for number in (30, 2, 40, 13)] == [30, 2, 40, 13]
    assert video.probe(path).seconds == pytest.approx(np.divide(stamps, 1000))


def test_a_phones_video_is_turned_upright(tmp_path):
    upright = Image.new("RGB", (32, 64))
    upright.paste("white", (0, 0, 32, 16))
    path = write_video(tmp_path / "a.mp4", [upright.rotate(90, expand=True)] * 2, rotation=-90)
    assert read_header(video.frame_path(path, 1))[0] == (32, 64)
    assert np.abs(np.subtract(load_rgb(video.frame_path(path, 2)), upright, dtype=float)).mean() < 3


def test_a_video_that_is_cut_short_says_so(tmp_path):
    noise = [
        Image.fromarray(np.random.default_rng(n).integers(255, size=(32, 64, 3), dtype="u1")) for n in range(COUNT)
    ]
    for name, options, said in [
        ("a.mp4", {}, "cannot be decoded"),
        ("b.mp4", {"movflags": "faststart"}, "no frame 40"),
    ]:
        path = write_video(tmp_path / name, noise, **options)
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        with pytest.raises(PearlOpsError, match=f"{name}.*{said}.*cut short"):
            number_in(path, COUNT)
    assert load_rgb(video.frame_path(path, 3)).size == (64, 32)


def test_a_playlist_is_no_video(tmp_path):
    write_video(tmp_path / "a.mp4", frames())
    (tmp_path / "b.mp4").write_text("ffconcat version 1.0\nfile a.mp4\n")
    with pytest.raises(PearlOpsError, match="cannot be decoded"):
        video.probe(tmp_path / "b.mp4")
