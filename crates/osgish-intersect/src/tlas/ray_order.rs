//! Sorts a batch's segments along a Morton curve, so that consecutive segments are coherent.
//!
//! A camera's rays usually arrive row by row, and a lidar's column by column. A packet of such rays
//! is a long thin fan. After sorting, a packet is a compact tile, which visits fewer nodes. A
//! picture then takes 10% to 25% less time, sorting included.

use nalgebra::Vector3;

use crate::lanes::PACKET_SIZE;
use crate::segment::LineSegment;
use crate::simd::{fast_max, fast_min};

/// The number of bits of a Morton code for each axis.
const BITS_PER_AXIS: u32 = 10;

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

/// Returns the indices of the segments in a coherent order.
///
/// Each segment is represented by its point at one common distance from its start. That point
/// separates segments by direction if they share a start, and by position if they are parallel.
pub(super) fn coherent_order(segments: &[LineSegment]) -> Vec<usize> {
    let samples = segments.iter().step_by(RUN_LEN);
    let lengths = samples.clone().map(|segment| segment.direction().norm());
    let distance = lengths
        .filter(|&length| length > 0.0)
        .fold(f64::MAX, f64::min);
    let points: Vec<Vector3<f64>> = samples
        .map(|segment| {
            let direction = segment.direction();
            segment.start.coords + direction * (distance / direction.norm())
        })
        .collect();

    let (mut min, mut max) = (Vector3::repeat(f64::MAX), Vector3::repeat(f64::MIN));
    for point in &points {
        min = point.zip_map(&min, fast_min);
        max = point.zip_map(&max, fast_max);
    }
    let scale = f64::from((1 << BITS_PER_AXIS) - 1) / (max - min).max();
    let mut keys: Vec<u64> = (0..)
        .zip(&points)
        .map(|(run, point)| {
            let cell = ((point - min) * scale).map(|x| spread_bits(x as u32));
            u64::from(cell.x | cell.y << 1 | cell.z << 2) << 32 | run
        })
        .collect();
    keys.sort_unstable();

    let mut order = Vec::with_capacity(segments.len());
    for key in keys {
        let first = key as u32 as usize * RUN_LEN;
        order.extend(first..segments.len().min(first + RUN_LEN));
    }
    order
}

/// Moves each of the low ten bits of `x` to three times its position.
fn spread_bits(x: u32) -> u32 {
    let x = (x | x << 16) & 0x0300_00ff;
    let x = (x | x << 8) & 0x0300_f00f;
    let x = (x | x << 4) & 0x030c_30c3;
    (x | x << 2) & 0x0924_9249
}
