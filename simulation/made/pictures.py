"""Drawn faces, videos, and a pair of cameras."""

from fractions import Fraction

import av
import cv2
import numpy as np

from tonguetrace.face.stereo import StereoRig

STEREO_RIG = StereoRig(
    matrices=np.array([[[700.0, 0, 320], [0, 700, 240], [0, 0, 1]]] * 2),
    distortions=np.zeros((2, 1, 5)),
    rotation=cv2.Rodrigues(np.array([0, 0.2, 0.0]))[0],
    translation=np.array([-110.0, 0, 10]),
    size=np.array([640, 480]),
    error=np.array(0.0),
)


def face(height, *, shift=(0, 0), angle=0.0, scale=1.0, size=(320, 280)):
    """A drawn face, 1 pixel a mm, with the mouth open by `height` mm."""
    fine, skin, dark, lip = 4, (205, 160, 130), (50, 35, 30), (185, 95, 95)
    image = np.full((size[1] * fine, size[0] * fine, 3), (70, 130, 180), np.uint8)

    def ellipse(x, y, a, b, colour, angles=(0, 360)):
        centre = round((size[0] / 2 + x) * fine), round((110 + y) * fine)
        cv2.ellipse(image, centre, (round(a * fine), round(b * fine)), 0, *angles, colour, -1)

    ellipse(0, 22, 78, 112, skin)
    ellipse(0, 112 + 0.5 * height, 26, 3, (170, 128, 104))
    for side in (-1, 1):
        ellipse(side * 31, -3, 21, 13, (175, 132, 108))
        ellipse(side * 32, -16, 21, 4, (90, 62, 48))
        ellipse(side * 31.5, 0, 13, 5, (190, 180, 170))
        ellipse(side * 31.5, 0, 6, 6, dark)
        ellipse(side * 9, 46, 6, 3, (110, 72, 60))
    ellipse(0, 20, 6, 22, (222, 178, 148))
    ellipse(0, 70 + 0.3 * height, 26, 9 + 0.5 * height, lip)
    ellipse(0, 70 + 0.3 * height, 22, 0.4 + 0.5 * height, dark)
    image = cv2.GaussianBlur(cv2.resize(image, size, interpolation=cv2.INTER_AREA), (0, 0), 0.8)
    return moved(image, shift, angle, scale)


def moved(image, shift=(0, 0), angle=0.0, scale=1.0):
    size = image.shape[1::-1]
    matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), angle, scale)
    matrix[:, 2] += shift
    return cv2.warpAffine(image, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def video(path, images, samples=None, *, times=None, sound_starts=0.0, rotation=0):
    times = np.arange(len(images)) / 25 if times is None else times
    with av.open(str(path), "w") as output:
        picture = output.add_stream("libx264", 25, {"crf": "14", "preset": "ultrafast"})
        picture.cctx.height, picture.cctx.width = images[0].shape[:2]
        picture.cctx.time_base = Fraction(1, 1000)
        if rotation:
            picture.set_display_rotation(rotation)
        if samples is not None:
            audio = output.add_stream("pcm_s16le" if path.suffix == ".mkv" else "aac", 16000, layout="mono")
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
            frame.sample_rate, frame.time_base, frame.pts = (
                16000,
                Fraction(1, 16000),
                round(sound_starts * 16000),
            )
            output.mux(audio.encode(frame) + audio.encode())
        for time, image in zip(times, images, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="rgb24")
            frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
            output.mux(picture.encode(frame))
        output.mux(picture.encode())
    return path


def stereo_views(points):
    """Points in mm, as pixels of each of `STEREO_RIG`'s cameras."""
    poses = (np.zeros(3), np.zeros(3)), (cv2.Rodrigues(STEREO_RIG.rotation)[0], STEREO_RIG.translation)
    found = [
        cv2.projectPoints(points.reshape(-1, 3), *pose, STEREO_RIG.matrices[0], None)[0] for pose in poses
    ]
    return [pixels.reshape(*points.shape[:-1], 2) for pixels in found]
