#!/usr/bin/env python3
"""Times segment queries in osgish, Embree, parry, obvhs and OpenSceneGraph.

README.md describes the method. The exit status is 1 if a program fails or the hits disagree.
"""

import argparse
import sys
from pathlib import Path
from subprocess import CalledProcessError

from cases import CASES, OSGISH_BATCH, OSGISH_SINGLE, PEER_PROGRAMS, QUICK_PEERS, REFERENCE, Case
from measure import Measurement, measure_scene
from prepare import HERE, prepare_program, prepare_workload
from report import count_triangles, print_report


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--osgish",
        type=Path,
        metavar="PATH",
        help="the osgish command, which casts segments in batches",
    )
    parser.add_argument(
        "--library",
        type=Path,
        metavar="PATH",
        help="a build of benches/peer.rs, which casts single segments",
    )
    parser.add_argument(
        "--only",
        metavar="CASES",
        default="",
        help="parts of case names, such as terrain,city/sight/any",
    )
    parser.add_argument("--peers", metavar="LIST", help=f"any of {','.join(PEER_PROGRAMS)}")
    parser.add_argument(
        "--quick",
        action="store_true",
        help=f"a quarter of the segments, 2 rounds, and only {','.join(QUICK_PEERS)}",
    )
    parser.add_argument(
        "--rounds", type=int, metavar="N", help="report the best of N rounds (default 5)"
    )
    parser.add_argument("--seed", type=int, default=1, help="the seed of the scenes and segments")
    parser.add_argument(
        "--cache",
        type=Path,
        metavar="DIR",
        default=HERE.parents[1] / "target/peers",
        help="where to build the peers and workloads (default target/peers)",
    )
    args = parser.parse_args()

    if args.rounds is None:
        args.rounds = 2 if args.quick else 5
    if args.rounds < 1 or args.seed < 0:
        parser.error("--rounds must be positive, and --seed must not be negative")
    default_peers = QUICK_PEERS if args.quick else list(PEER_PROGRAMS)
    args.peers = args.peers.split(",") if args.peers else default_peers
    if unknown := [peer for peer in args.peers if peer not in PEER_PROGRAMS]:
        parser.error(f"unknown peer {unknown[0]!r}; choose from {', '.join(PEER_PROGRAMS)}")
    args.cases = [case for case in CASES if is_selected(case, args.only)]
    if not args.cases:
        parser.error(f"nothing to run; the cases are {', '.join(case.name for case in CASES)}")
    return args


def is_selected(case: Case, only: str) -> bool:
    return not only or any(set(pattern.split("/")) <= set(case) for pattern in only.split(","))


def main() -> int:
    args = parse_arguments()
    cache = args.cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)

    ours = {OSGISH_BATCH: args.osgish, OSGISH_SINGLE: args.library}
    programs = {name: path.resolve() for name, path in ours.items() if path}
    programs |= {peer: prepare_program(cache, PEER_PROGRAMS[peer]) for peer in args.peers}
    reference = prepare_program(cache, PEER_PROGRAMS[REFERENCE])

    measurements: list[Measurement] = []
    triangles = {}
    for scene in dict.fromkeys(case.scene for case in args.cases):
        cases = [case for case in args.cases if case.scene == scene]
        folder = prepare_workload(cache, cases[0].family, args.seed)
        triangles[scene] = count_triangles(folder / f"{scene}.scene")
        print(f"measuring {scene}", file=sys.stderr, flush=True)
        measurements += measure_scene(cases, programs, reference, folder, args.rounds, args.quick)

    print_report(measurements, list(programs), triangles)
    wrong = [item for item in measurements if item.disagreement]
    for item in wrong:
        print(f"error: {item.case.name}: {item.peer}: {item.disagreement}", file=sys.stderr)
    return 1 if wrong else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, CalledProcessError) as error:
        sys.exit(f"error: {error}")
