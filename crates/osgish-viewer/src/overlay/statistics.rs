//! Measures the frame rate, and counts what is drawn.

use std::time::{Duration, Instant};

use osgish_core::{Cull, Draw, Geometry};

/// The time over which the frame rate is averaged.
const AVERAGING_TIME: Duration = Duration::from_millis(500);

/// A meter of the frame rate, in real time.
pub(crate) struct FrameRate {
    counting_since: Instant,
    frames: u32,
    /// The mean time of a frame in the latest complete count.
    frame_time: Option<Duration>,
}

impl FrameRate {
    pub(crate) fn new() -> Self {
        Self {
            counting_since: Instant::now(),
            frames: 0,
            frame_time: None,
        }
    }

    pub(crate) fn count_frame(&mut self) {
        self.frames += 1;
        let elapsed = self.counting_since.elapsed();
        if elapsed >= AVERAGING_TIME {
            *self = Self {
                frame_time: Some(elapsed / self.frames),
                ..Self::new()
            };
        }
    }
}

/// Returns the lines of text that give the frame rate, and the size of the scene's draw list.
pub(super) fn describe_statistics(frame_rate: &FrameRate, scene_cull: &Cull) -> [String; 3] {
    let rate = match frame_rate.frame_time.map(|time| time.as_secs_f64()) {
        Some(seconds) => format!("{:.1} frames/s   {:.1} ms", 1.0 / seconds, seconds * 1e3),
        None => "measuring the frame rate".into(),
    };
    let draws = scene_cull.draws();
    let total = |count: fn(&Geometry) -> usize| -> usize {
        draws.iter().map(Draw::geometry).map(count).sum()
    };
    let vertices = total(|geometry| geometry.vertices().len());
    let triangles = total(Geometry::triangle_count);
    let lines = total(|geometry| geometry.lines().len());
    let points = total(|geometry| geometry.points().len());
    [
        rate,
        format!("drawables {}   vertices {vertices}", draws.len()),
        format!("triangles {triangles}   lines {lines}   points {points}"),
    ]
}
