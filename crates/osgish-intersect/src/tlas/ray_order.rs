//! Sorts a batch's segments so that each packet's segments are close together.
//!
//! A camera's rays usually arrive row by row, and a lidar's column by column. A packet of such rays
//! is a long thin fan. After sorting, a packet is a compact tile, which visits fewer nodes. A
//! picture then takes 10% to 25% less time, sorting included.

use std::array;

use nalgebra::Vector3;

use crate::lanes::PACKET_SIZE;
use crate::segment::LineSegment;
use crate::simd::{fast_max, fast_min};

/// The number of consecutive segments that are sorted as one item. Sorting single segments would
/// cost more than the better packets save.
const RUN_LEN: usize = 8;

/// Returns whether sorting is likely to pay, judging by a few packets in the given order.
///
/// In a thin packet, the ends of a run are much closer to each other than the ends of the packet.
/// That is not so if the packets are already tiles, or if the segments are scattered.
pub(super) fn has_thin_packets(segments: &[LineSegment]) -> bool {
    const SAMPLE_COUNT: usize = 8;
    let (packets, _) = segments.as_chunks::<PACKET_SIZE>();
    let gap =
        |a: &LineSegment, b: &LineSegment| (a.start - b.start).norm() + (a.end - b.end).norm();
    let is_thin = |packet: &&[LineSegment; PACKET_SIZE]| {
        let run_gap = gap(&packet[0], &packet[RUN_LEN - 1]);
        4.0 * run_gap < gap(&packet[0], &packet[PACKET_SIZE - 1])
    };
    let samples = packets.iter().step_by(packets.len() / SAMPLE_COUNT + 1);
    packets.len() > 1 && 2 * samples.clone().filter(is_thin).count() > samples.len()
}

/// A run of segments, represented by a point on its first segment.
#[derive(Clone, Copy)]
struct Run {
    point: [f32; 3],
    index: u32,
}

/// Returns the indices of the segments in a coherent order.
///
/// Each run's point is at one common distance from its segment's start. That point separates
/// segments by direction if they share a start, and by position if they are parallel.
pub(super) fn coherent_order(segments: &[LineSegment]) -> Vec<usize> {
    let (whole_runs, _) = segments.as_chunks::<RUN_LEN>();
    let firsts = whole_runs.iter().map(|run| &run[0]);
    let distance = firsts
        .clone()
        .map(|segment| segment.direction().norm_squared())
        .filter(|&squared_length| squared_length > 0.0)
        .fold(f64::MAX, fast_min)
        .sqrt();
    let mut runs: Vec<Run> = (0..)
        .zip(firsts)
        .map(|(index, segment)| {
            let direction = segment.direction();
            let offset = segment.start - segments[0].start;
            let point = offset / distance + direction / direction.norm();
            Run {
                point: point.cast::<f32>().into(),
                index,
            }
        })
        .collect();
    split_into_packets(&mut runs);

    let mut order = Vec::with_capacity(segments.len());
    for run in runs {
        let first = run.index as usize * RUN_LEN;
        order.extend(first..first + RUN_LEN);
    }
    order.extend(order.len()..segments.len());
    order
}

/// Splits the runs near the median of their longest axis, as a k-d tree does, until each part fills
/// one packet.
fn split_into_packets(runs: &mut [Run]) {
    const RUNS_PER_PACKET: usize = PACKET_SIZE / RUN_LEN;
    if runs.len() <= RUNS_PER_PACKET {
        return;
    }
    let mut min = [f32::MAX; 3];
    let mut max = [f32::MIN; 3];
    for run in &*runs {
        min = array::from_fn(|axis| fast_min(run.point[axis], min[axis]));
        max = array::from_fn(|axis| fast_max(run.point[axis], max[axis]));
    }
    let axis = (Vector3::from(max) - Vector3::from(min)).imax();

    // No offset is negative, so the bits of the offsets are in the order of their values.
    let middle = runs.len().div_ceil(2 * RUNS_PER_PACKET) * RUNS_PER_PACKET;
    runs.select_nth_unstable_by_key(middle, |run| (run.point[axis] - min[axis]).to_bits());
    let (front, back) = runs.split_at_mut(middle);
    split_into_packets(front);
    split_into_packets(back);
}
