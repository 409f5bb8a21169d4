"""Small video files for the tests."""

from fractions import Fraction

import av


def write_video(path, images, rate=10, *, stamps=None, rotation=0, codec="libx264", crf=12, **options):
    """``stamps`` gives each frame's time in milliseconds. Players turn the frames by ``rotation``."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", container_options=options) as container:
        stream = container.add_stream(codec, rate=rate, options={"crf": str(crf), "g": "12", "preset": "veryfast"})
        if stamps:
            stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for position, image in enumerate(images):
            if position == 0:
                stream.width, stream.height = image.size
            frame = av.VideoFrame.from_image(image)
            frame.pts = stamps[position] if stamps else position
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
