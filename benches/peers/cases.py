"""The benchmark's cases and peers, and how many segments each peer runs in each case.

A peer is a ray casting library that osgish is compared with.
"""

from typing import NamedTuple

SEGMENTS = 240_000
QUICK_SEGMENTS = 60_000

# Maps each peer to the program that implements it.
PEER_PROGRAMS = {
    "embree": "embree",
    "embree-robust": "embree",
    "embree-packet": "embree",
    "parry": "rust",
    "obvhs": "rust",
    "osg-kdtree": "osg",
    "osg": "osg",
    "osg-old": "osg",
}
QUICK_PEERS = ["embree", "embree-packet", "osg-kdtree"]
# Every program's hits are checked against this peer's hits for the same segments.
REFERENCE = "embree-robust"
# The names under which the report lists the `osgish` command and benches/peer.rs.
OSGISH_BATCH = "osgish"
OSGISH_SINGLE = "osgish-query"


class Frames(NamedTuple):
    """The size of a mode that edits the scene in each frame, and then casts a few segments."""

    frame_count: int
    segments_per_frame: int


EDITING_MODES = {"moving": Frames(300, 3), "deforming": Frames(100, 100), "digging": Frames(100, 3)}
# Only these programs can move a mesh's vertices without building its BVH again.
REFITTING_PEERS = (OSGISH_SINGLE, "embree", REFERENCE)


class Case(NamedTuple):
    """One row of the results: a scene, a set of segments and a query mode."""

    scene: str
    probes: str
    mode: str

    @property
    def name(self) -> str:
        return "/".join(self)

    @property
    def family(self) -> str:
        """The scene's name without its variant. Scenes of one family share their segment files."""
        return self.scene.split("-")[0]


CASES = [
    Case("terrain", "drive", "nearest"),
    Case("terrain", "height", "nearest"),
    Case("terrain", "sight", "nearest"),
    Case("terrain", "sight", "any"),
    Case("terrain", "sight", "all"),
    Case("terrain", "lidar", "nearest"),
    Case("terrain", "camera", "nearest"),
    Case("terrain", "drive", "digging"),
    Case("city", "drive", "nearest"),
    Case("city", "height", "nearest"),
    Case("city", "sight", "nearest"),
    Case("city", "sight", "any"),
    Case("city", "sight", "all"),
    Case("city", "lidar", "nearest"),
    Case("city", "camera", "nearest"),
    Case("city", "drive", "moving"),
    Case("city-flat", "drive", "nearest"),
    Case("city-flat", "sight", "nearest"),
    Case("city-flat", "drive", "moving"),
    Case("soup", "random", "nearest"),
    Case("soup", "random", "any"),
    Case("soup", "random", "all"),
    Case("cloth", "random", "deforming"),
]


def segment_count(peer: str, case: Case, quick: bool) -> int:
    """Returns how many segments a peer runs: fewer for a slow peer, and 0 if it lacks the mode."""
    frames = EDITING_MODES.get(case.mode)
    if frames and peer in (OSGISH_BATCH, "embree-packet"):
        return 0
    if case.mode in ("deforming", "digging") and peer not in REFITTING_PEERS:
        return 0
    if peer == "embree-packet" and case.mode == "all":
        return 0

    if frames:
        count = frames.frame_count * frames.segments_per_frame
    elif peer in ("osg", "osg-old"):
        count = 3000 if case.family == "city" else 36
    elif peer == "osg-kdtree":
        count = 3000 if case.scene == "city-flat" else 30_000
    else:
        return QUICK_SEGMENTS if quick else SEGMENTS
    return count // 4 if quick else count
