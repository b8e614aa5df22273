"""Prints the results as tables."""

import os
import struct
from pathlib import Path

from cases import CASES, EDITING_MODES
from measure import Measurement


def count_triangles(scene_file: Path) -> int:
    """Returns the number of triangles in a .scene file, counting an instanced mesh once."""
    total = 0
    with scene_file.open("rb") as file:
        _magic, mesh_count, _node_count = struct.unpack("<8sII", file.read(16))
        for _ in range(mesh_count):
            vertex_count, triangle_count = struct.unpack("<II", file.read(8))
            file.seek(12 * (vertex_count + triangle_count), os.SEEK_CUR)
            total += triangle_count
    return total


def best_nanoseconds(measurement: Measurement) -> float:
    """Returns the best round's CPU time per segment, or per frame in a mode that edits."""
    count = measurement.rounds[0]["segments"]
    if frames := EDITING_MODES.get(measurement.case.mode):
        count /= frames.segments_per_frame
    return 1e9 * min(timing["query_cpu_s"] for timing in measurement.rounds) / count


def print_table(title: str, cells: dict[tuple[str, str], str], peers: list[str]) -> None:
    """Prints one column per peer. `cells` maps a row label and a peer to the cell's text."""
    labels = dict.fromkeys(label for label, _ in cells)
    rows = [["", *peers]]
    rows += [[label, *(cells.get((label, peer), "-") for peer in peers)] for label in labels]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(f"\n{title}")
    for row in rows:
        print("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]))


def print_report(
    measurements: list[Measurement], peers: list[str], triangles: dict[str, int]
) -> None:
    """Prints query times, their ratios to the first peer's, and build costs."""
    measurements = sorted(measurements, key=lambda measurement: CASES.index(measurement.case))
    baseline = {item.case: best_nanoseconds(item) for item in measurements if item.peer == peers[0]}

    times, ratios, builds = {}, {}, {}
    for item in measurements:
        nanoseconds = best_nanoseconds(item)
        times[item.case.name, item.peer] = f"{nanoseconds:,.0f}{'!' if item.disagreement else ''}"
        if item.case in baseline:
            ratios[item.case.name, item.peer] = f"{nanoseconds / baseline[item.case]:,.2f}"
        build_ms = 1e3 * min(timing["build_cpu_s"] for timing in item.rounds)
        size = item.rounds[0]["bytes"] / triangles[item.case.scene]
        builds[item.case.scene, item.peer] = f"{build_ms:,.0f} / {size:,.0f}"

    print_table("CPU ns per segment (edits: per frame); ! marks a wrong answer", times, peers)
    print_table(
        f"time as a multiple of {peers[0]}'s (above 1: {peers[0]} is faster)", ratios, peers
    )
    print_table("build ms / resident bytes per stored triangle", builds, peers)
