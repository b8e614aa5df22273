"""Runs each peer's benchmark program, and parses the `timing` lines that it prints.

A peer is one of the ray casters being compared. Its hits are checked against those of the peer
`REFERENCE`.
"""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from cases import EDITING_MODES, OSGISH_BATCH, REFERENCE, Case, segment_count

# The fields of one `timing` line.
Timing = dict[str, float]
# A case, and the number of its segments to run.
Job = tuple[Case, int]

# The fraction of hits that may differ, because of f32 rounding and rays that graze an edge.
TOLERANCE = 1e-3


@dataclass
class Measurement:
    """Every round of one peer in one case."""

    case: Case
    peer: str
    rounds: list[Timing]
    # How the hits differ from the reference's, if they do.
    disagreement: str | None


def run_program(
    command: list[object], job_count: int, stdout: IO[str] | None = None
) -> list[Timing]:
    """Runs a program, and returns the `timing` line that it prints for each job."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, stdout=stdout or subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False
    )
    lines = [line.split()[1:] for line in done.stderr.splitlines() if line.startswith("timing ")]
    if done.returncode or len(lines) != job_count:
        sys.exit(
            f"error: {' '.join(words)}\nexited with status {done.returncode} after "
            f"{len(lines)} of {job_count} timing lines:\n{done.stderr}"
        )
    return [
        {key: float(value) for key, value in (field.split("=") for field in line)} for line in lines
    ]


def run_peer(program: Path, peer: str, folder: Path, jobs: list[Job]) -> list[Timing]:
    """Runs jobs that share a scene in one process, which builds the scene once."""
    first_case, _ = jobs[0]
    command: list[object] = [program, peer, folder / f"{first_case.scene}.scene"]
    for case, count in jobs:
        command += [case.mode, count, folder / f"{case.family}-{case.probes}.csv"]
    return run_program(command, len(jobs))


def run_osgish(program: Path, folder: Path, case: Case, quick: bool, sum_hits: bool) -> Timing:
    """Runs `osgish intersect`. With `sum_hits`, also computes the checksums from its output."""
    segments = folder / f"{case.family}-{case.probes}.{'quick' if quick else 'csv'}"
    command: list[object] = [program, "intersect", folder / f"{case.scene}.glb"]
    command += ["--segments", segments, "--hits", case.mode, "--threads", 1, "--timing"]
    if not sum_hits:
        return run_program(command, 1)[0]

    with tempfile.TemporaryFile("w+") as output:
        timing = run_program(command, 1, output)[0]
        timing.update(rows=0, ratio_sum=0, point_sum=0, normal_sum=0)
        output.seek(0)
        output.readline()  # the header
        for row in output:
            ratio, x, y, z, nx, ny, nz = map(float, row.split(",", 8)[1:8])
            timing["rows"] += 1
            timing["ratio_sum"] += ratio
            timing["point_sum"] += abs(x) + abs(y) + abs(z)
            timing["normal_sum"] += nx + 2 * ny + 3 * nz
    return timing


def find_disagreement(case: Case, actual: Timing, expected: Timing) -> str | None:
    """Describes the first count or checksum that differs by more than the tolerance."""
    slack = TOLERANCE * expected["hits"] + (2 if expected["hits"] > 100 else 0.01)
    limits = {"segments": 0, "hits": slack}
    # An any-hit query may return any of its hits, so only the counts are comparable.
    if case.mode != "any":
        mean_point = expected["point_sum"] / max(expected["hits"], 1)
        limits.update(ratio_sum=slack, normal_sum=4 * slack, point_sum=slack * mean_point)
    for key, limit in limits.items():
        if not abs(actual[key] - expected[key]) <= limit:
            return f"{key} is {actual[key]:.9g}, {REFERENCE} has {expected[key]:.9g}"
    if actual.get("rows", actual["hits"]) != actual["hits"]:
        return f"printed {actual['rows']} rows for {actual['hits']:.0f} hits"
    return None


def run_reference(program: Path, folder: Path, jobs: list[Job]) -> dict[Job, Timing]:
    # A job that edits leaves the scene changed, so each one gets its own process.
    groups = [[job] for job in jobs if job[0].mode in EDITING_MODES]
    groups.append([job for job in jobs if job[0].mode not in EDITING_MODES])
    expected: dict[Job, Timing] = {}
    for group in filter(None, groups):
        expected.update(zip(group, run_peer(program, REFERENCE, folder, group), strict=True))
    return expected


def measure_scene(
    cases: list[Case],
    programs: dict[str, Path],
    reference: Path,
    folder: Path,
    rounds: int,
    quick: bool,
) -> list[Measurement]:
    """Measures each peer in `programs` in cases that share a scene."""
    jobs = {
        peer: [(case, count) for case in cases if (count := segment_count(peer, case, quick))]
        for peer in programs
    }
    peers = [peer for peer in programs if jobs[peer]]

    timings: dict[tuple[Job, str], list[Timing]] = {}
    for round_index in range(rounds):
        for peer in peers:
            if peer == OSGISH_BATCH:
                results = [
                    run_osgish(programs[peer], folder, case, quick, round_index == 0)
                    for case, _ in jobs[peer]
                ]
            else:
                results = run_peer(programs[peer], peer, folder, jobs[peer])
            for job, timing in zip(jobs[peer], results, strict=True):
                timings.setdefault((job, peer), []).append(timing)
        # Alternate the order, so that a drift in the machine's speed favours no peer.
        peers.reverse()

    expected = run_reference(reference, folder, list(dict.fromkeys(job for job, _ in timings)))
    return [
        Measurement(case, peer, results, find_disagreement(case, results[0], expected[case, count]))
        for ((case, count), peer), results in timings.items()
    ]
