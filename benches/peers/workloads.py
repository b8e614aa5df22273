"""Writes the benchmark's scenes and segment files into a folder. Needs numpy.

Each scene is written twice with the same world geometry: NAME.glb (Y up, for osgish)
and NAME.scene (Z up, for the peers; README.md has the layout).
"""

import argparse
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from cases import SEGMENTS

Array = NDArray[Any]

EYE_HEIGHT = 1.5
# Z up to glTF's Y up: (x, y, z) -> (x, z, -y). Exact in floating point.
TO_Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]], float)


class Scene:
    """Meshes, and a tree of nodes in which a parent comes before its children."""

    def __init__(self) -> None:
        self.meshes: list[tuple[Array, Array]] = []
        # Each node is (parent, mesh, matrix). Node 0 is the root.
        self.nodes: list[tuple[int, int, Array | None]] = [(-1, -1, None)]

    def mesh(self, vertices: Array, triangles: Array) -> int:
        self.meshes.append((vertices.astype("<f4"), triangles.astype("<u4")))
        return len(self.meshes) - 1

    def node(self, parent: int, mesh: int = -1, matrix: Array | None = None) -> int:
        if matrix is not None:
            # Round to f32, so that programs with f32 matrices see the same scene.
            matrix = matrix.astype("f4").astype("f8")
        self.nodes.append((parent, mesh, matrix))
        return len(self.nodes) - 1

    def write(self, folder: Path, name: str) -> None:
        self.write_scene(folder / f"{name}.scene")
        self.write_glb(folder / f"{name}.glb")

    def write_scene(self, path: Path) -> None:
        with open(path, "wb") as f:
            f.write(b"PEERSCN1" + struct.pack("<II", len(self.meshes), len(self.nodes)))
            for vertices, triangles in self.meshes:
                f.write(struct.pack("<II", len(vertices), len(triangles)))
                f.write(vertices.tobytes() + triangles.tobytes())
            for parent, mesh, matrix in self.nodes:
                rows = (np.eye(4) if matrix is None else matrix)[:3]
                f.write(struct.pack("<iiI12d", parent, mesh, matrix is not None, *rows.flat))

    def write_glb(self, path: Path) -> None:
        blob = bytearray()
        views: list[dict[str, int]] = []
        accessors: list[dict[str, object]] = []
        meshes = []

        def accessor(array: Array, target: int, **fields: object) -> int:
            views.append(
                {"buffer": 0, "byteOffset": len(blob), "byteLength": array.nbytes, "target": target}
            )
            blob.extend(array.tobytes())
            accessors.append(dict(bufferView=len(views) - 1, **fields))
            return len(accessors) - 1

        for vertices, triangles in self.meshes:
            v = (vertices @ TO_Y_UP[:3, :3].T).astype("<f4")
            position = accessor(
                v,
                34962,
                componentType=5126,
                count=len(v),
                type="VEC3",
                min=v.min(0).tolist(),
                max=v.max(0).tolist(),
            )
            indices = accessor(
                triangles, 34963, componentType=5125, count=triangles.size, type="SCALAR"
            )
            meshes.append(
                {"primitives": [{"attributes": {"POSITION": position}, "indices": indices}]}
            )
        nodes: list[dict[str, Any]] = [{} for _ in self.nodes]
        for i, (parent, mesh, matrix) in enumerate(self.nodes):
            if parent >= 0:
                nodes[parent].setdefault("children", []).append(i)
            if mesh >= 0:
                nodes[i]["mesh"] = mesh
            if matrix is not None:
                nodes[i]["matrix"] = (TO_Y_UP @ matrix @ TO_Y_UP.T).T.ravel().tolist()
        text = json.dumps(
            {
                "asset": {"version": "2.0"},
                "scene": 0,
                "scenes": [{"nodes": [0]}],
                "nodes": nodes,
                "meshes": meshes,
                "accessors": accessors,
                "bufferViews": views,
                "buffers": [{"byteLength": len(blob)}],
            }
        ).encode()
        text += b" " * (-len(text) % 4)
        with open(path, "wb") as f:
            f.write(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(blob)))
            f.write(struct.pack("<I4s", len(text), b"JSON") + text)
            f.write(struct.pack("<I4s", len(blob), b"BIN\0") + blob)


def write_segments(folder: Path, name: str, segments: Array) -> None:
    np.savetxt(
        folder / f"{name}.csv", segments, "%.6f", ",", header="x0,y0,z0,x1,y1,z1", comments=""
    )


def grid_mesh(x: Array, y: Array, z: Array) -> tuple[Array, Array]:
    """Returns the vertices and triangles of a grid whose coordinates are three 2-D arrays."""
    index = np.arange(x.size).reshape(x.shape)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack([x, y, z], -1).reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def pose(position: ArrayLike, angle: float, scale: ArrayLike = (1, 1, 1)) -> Array:
    """Returns the matrix that scales, rotates about z and translates in x and y."""
    x, y = np.asarray(position)
    c, s = np.round([np.cos(angle), np.sin(angle)], 12)  # makes right angles exact
    rigid = np.array([[c, -s, 0, x], [s, c, 0, y], [0, 0, 1, 0], [0, 0, 0, 1]])
    return np.asarray(rigid @ np.diag(np.append(scale, 1)))


def drive_probes(eye: Array) -> Array:
    """Returns three segments for each step of a path: forward, to the ground, and far down."""
    ahead = np.diff(eye, axis=0)
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    up = np.array([0.0, 0.0, 1.0]) - ahead * ahead[:, 2:]
    eye = eye[1:]
    ends = [eye + 2.5 * ahead, eye - 2 * EYE_HEIGHT * up, eye - 1000 * up]
    return np.hstack([np.hstack([eye, end]) for end in ends]).reshape(-1, 6)


def vertical_probes(rng: Generator, half_width: float, bottom: float, top: float) -> Array:
    xy = rng.uniform(-half_width, half_width, (SEGMENTS, 2))
    one = np.ones((SEGMENTS, 1))
    return np.hstack([xy, top * one, xy, bottom * one])


def lidar_probes(eyes: Array, length: float) -> Array:
    """Returns one lidar revolution per eye, in firing order: 64 beams at each of 1,250 bearings."""
    bearing, tilt = np.meshgrid(
        np.linspace(0, 2 * np.pi, 1250, endpoint=False),
        np.radians(np.linspace(-24, 2, 64)),
        indexing="ij",
    )
    beams = np.stack(
        [np.cos(tilt) * np.cos(bearing), np.cos(tilt) * np.sin(bearing), np.sin(tilt)], -1
    ).reshape(-1, 3)
    return np.vstack([np.hstack([eye + 0 * beams, eye + length * beams]) for eye in eyes])


def camera_probes(eye: Array, target: Array, length: float) -> Array:
    """Returns one segment for each pixel of a 600 by 400 image, row by row."""
    ahead = (target - eye) / np.linalg.norm(target - eye)
    right = np.cross(ahead, [0, 0, 1]) / np.linalg.norm(ahead[:2])
    u, v = np.meshgrid(np.linspace(-0.6, 0.6, 600), np.linspace(-0.4, 0.4, 400))
    rays = ahead + u.reshape(-1, 1) * right + v.reshape(-1, 1) * np.cross(right, ahead)
    return np.hstack([eye + 0 * rays, eye + length * rays])


def terrain(rng: Generator, folder: Path) -> None:
    """Writes one 2 km square height field of 2,000,000 triangles."""
    waves = [
        (2 * np.pi / length, rng.uniform(0, 2 * np.pi), rng.uniform(0, 2 * np.pi))
        for length in np.geomspace(1500, 8, 24)
    ]

    def height(x: Array, y: Array) -> Array:
        total = np.zeros(x.shape)
        for wavenumber, angle, phase in waves:
            along = x * np.cos(angle) + y * np.sin(angle)
            total += 0.07 / wavenumber * np.sin(wavenumber * along + phase)
        return total

    def above(xy: Array, z: Array | float) -> Array:
        return np.column_stack([xy, height(*xy.T) + z])

    x, y = np.meshgrid(*[np.linspace(-1000, 1000, 1001)] * 2)
    scene = Scene()
    scene.node(0, scene.mesh(*grid_mesh(x, y, height(x, y))))
    scene.write(folder, "terrain")
    t = np.arange(SEGMENTS // 3 + 1) * 0.25 / 900  # about 0.25 m a frame
    path = 900 * np.column_stack([np.sin(0.9 * t + 0.4), np.sin(1.13 * t)])
    write_segments(folder, "terrain-drive", drive_probes(above(path, EYE_HEIGHT)))
    write_segments(folder, "terrain-height", vertical_probes(rng, 999, -200, 200))
    ends = [
        above(rng.uniform(-999, 999, (SEGMENTS, 2)), rng.uniform(2, 40, SEGMENTS)) for _ in range(2)
    ]
    write_segments(folder, "terrain-sight", np.hstack(ends))
    write_segments(
        folder, "terrain-lidar", lidar_probes(above(rng.uniform(-700, 700, (3, 2)), 2), 120)
    )
    eye, target = above(
        rng.uniform([[-900, -900], [-100, -100]], [[-700, -700], [100, 100]]), np.array([400, 0])
    )
    write_segments(folder, "terrain-camera", camera_probes(eye, target, 3000))


def building(rng: Generator) -> tuple[Array, Array]:
    """Returns a tower with 4 to 12 sides, setbacks and a roof. Its radius is at most 5 m."""
    sides = rng.choice([4, 4, 4, 6, 8, 12])
    floors = rng.integers(3, 16)
    corners = np.exp(2j * np.pi * np.arange(sides + 1) / sides)
    outline = np.interp(np.linspace(0, sides, 4 * sides + 1), np.arange(sides + 1), corners)
    radius = 5 * np.cumprod(np.where(rng.random(floors) < 0.25, 0.85, 0.995))
    z = np.repeat(3.0 * np.arange(floors + 1), 2)[1:] - 0.5
    xy = np.append(np.repeat(radius, 2), 0.05)[:, None] * outline
    return grid_mesh(xy.real, xy.imag, z[:, None] * np.ones(xy.shape))


def city(rng: Generator, folder: Path) -> None:
    """Writes 10,000 instances of 64 buildings, 20 m apart.

    `city` has 25 districts, each of 16 blocks of 25 buildings. `city-flat` has a single group.
    """
    x, y = np.meshgrid(*[np.linspace(-1000, 1000, 65)] * 2)
    meshes = [grid_mesh(x, y, 0 * x)] + [building(rng) for _ in range(64)]
    nested, flat = Scene(), Scene()
    for scene in nested, flat:
        for mesh in meshes:
            scene.mesh(*mesh)
        scene.node(0, 0)

    def grid(n: int, pitch: float) -> list[tuple[float, float]]:
        return [
            ((i - (n - 1) / 2) * pitch, (j - (n - 1) / 2) * pitch)
            for j in range(n)
            for i in range(n)
        ]

    for at in grid(5, 400):
        outer = pose(at, rng.integers(4) * np.pi / 2)
        district = nested.node(0, matrix=outer)
        for at in grid(4, 100):
            inner = pose(at, rng.integers(4) * np.pi / 2)
            block = nested.node(district, matrix=inner)
            for at in grid(5, 20):
                lot = pose(
                    at + rng.integers(-16, 17, 2) / 16,
                    rng.uniform(0, 2 * np.pi),
                    rng.uniform([0.9, 0.9, 0.5], [1.5, 1.5, 1.5]),
                )
                building_mesh = int(rng.integers(1, 65))
                nested.node(block, building_mesh, lot)
                flat.node(0, building_mesh, outer @ inner @ lot)
    nested.write(folder, "city")
    flat.write(folder, "city-flat")

    # A weaving drive that ignores the streets, so that some of its probes hit walls.
    t = np.arange(SEGMENTS // 3 + 1) * 0.25 / 900
    path = np.column_stack(
        [900 * np.sin(0.9 * t + 0.4), 900 * np.sin(1.13 * t), EYE_HEIGHT + 0 * t]
    )
    write_segments(folder, "city-drive", drive_probes(path))
    write_segments(folder, "city-height", vertical_probes(rng, 999, -10, 200))
    start = rng.uniform([-999, -999, 1], [999, 999, 60], (SEGMENTS, 3))
    step = rng.uniform(50, 400, SEGMENTS) * np.exp(1j * rng.uniform(0, 2 * np.pi, SEGMENTS))
    end = np.column_stack(
        [start[:, 0] + step.real, start[:, 1] + step.imag, rng.uniform(1, 60, SEGMENTS)]
    )
    write_segments(folder, "city-sight", np.hstack([start, end]))
    crossings = np.column_stack([20.0 * rng.integers(-35, 36, (3, 2)), np.full(3, 2.0)])
    write_segments(folder, "city-lidar", lidar_probes(crossings, 120))
    write_segments(
        folder,
        "city-camera",
        camera_probes(rng.uniform([-900, -900, 250], [-700, -700, 350]), np.zeros(3), 3000),
    )


def soup(rng: Generator, folder: Path) -> None:
    """Writes a mesh of 1,000,000 triangles: 2,000 overlapping, distorted spheres in a 100 m cube."""
    lon, lat = np.meshgrid(np.linspace(0, 2 * np.pi, 26), np.linspace(-1.5, 1.5, 11))
    ball, triangles = grid_mesh(np.cos(lon) * np.cos(lat), np.sin(lon) * np.cos(lat), np.sin(lat))
    count = 2000
    blobs = ball + rng.normal(0, 0.05, (count, *ball.shape))
    shape = rng.normal(0, 1, (count, 3, 3)) * rng.lognormal(0.3, 0.5, (count, 1, 1))
    vertices = blobs @ shape + rng.uniform(-50, 50, (count, 1, 3))
    indices = triangles + len(ball) * np.arange(count)[:, None, None]
    scene = Scene()
    scene.node(0, scene.mesh(vertices.reshape(-1, 3), indices.reshape(-1, 3)))
    scene.write(folder, "soup")
    write_segments(folder, "soup-random", rng.uniform(-50, 50, (SEGMENTS, 6)))


def cloth(rng: Generator, folder: Path) -> None:
    """Writes a rippled sheet of 100,352 triangles, 20 m square, with segments that cross it."""
    x, y = np.meshgrid(np.linspace(-10, 10, 225), np.linspace(-10, 10, 225))
    ripples = np.sin(x + rng.uniform(0, 6)) * np.cos(1.3 * y)
    scene = Scene()
    scene.node(0, scene.mesh(*grid_mesh(x, y, ripples + rng.normal(0, 0.01, x.shape))))
    scene.write(folder, "cloth")
    above = rng.uniform([-10, -10, 0], [10, 10, 8], (SEGMENTS, 3))
    below = rng.uniform([-10, -10, -8], [10, 10, 0], (SEGMENTS, 3))
    write_segments(folder, "cloth-random", np.hstack([above, below]))


def main() -> None:
    makers = [terrain, city, soup, cloth]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder to write to")
    parser.add_argument("--seed", type=int, default=1, help="the random seed")
    names = [make.__name__ for make in makers]
    parser.add_argument("--only", choices=names, help="write only this scene")
    args = parser.parse_args()
    if args.seed < 0:
        parser.error("--seed must not be negative")
    args.folder.mkdir(parents=True, exist_ok=True)
    for i, make in enumerate(makers):
        if args.only in (None, make.__name__):
            make(np.random.default_rng([args.seed, i]), args.folder)


if __name__ == "__main__":
    main()
