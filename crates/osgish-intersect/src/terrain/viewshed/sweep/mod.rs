//! Computes the viewshed of an elevation grid by sweeping outward from the eye and keeping the
//! horizon (Haverkort, Toma and Wei, "On IO-efficient viewshed algorithms and their accuracy",
//! 2013).
//!
//! The plain version, in `job.rs`, casts a sight line to each cell. The sweep gives the same
//! answers, because it decides a cell only if the cell is above or below the horizon by more than
//! any error. The few *undecided* cells still get a sight line. On a grid of millions of cells,
//! the sweep makes the whole command about 50 times as fast.
//!
//! The sweep works in *grid space*, where x is the column and y is the row. It divides the plane
//! into four *sectors* around the eye, one for each way along each axis. A point's *depth* is its
//! distance from the eye along that axis, and its *offset* is its distance across the axis. Its
//! *direction* is `offset / depth`, and its *slope* is `height / depth`, where the height is
//! measured from the eye and lowered by the planet's curvature. This is a perspective projection,
//! so the triangles' edges stay straight, and a target is hidden by any nearer ground that has the
//! same direction and a greater slope.
//!
//! A *ring* is a line of vertices at one depth, and a *lane* is a line of vertices at one offset.
//! Each sector is divided into narrow *wedges*, which are swept independently.

mod horizon;
mod patch;
mod rim;
mod view;
mod walk;
mod wedge;

use std::sync::Mutex;

use osgish_core::internal::range_and_holes;
use rayon::prelude::*;

use super::cells::{CellHeights, CellState, Cells};
use super::job::ViewshedJob;
use crate::simd::{fast_max, fast_min};
use view::GridView;
use wedge::Wedge;

/// The fraction of a viewshed's progress that the sweep reports. The rest is for undecided cells.
pub(super) const SWEEP_PROGRESS_SHARE: f64 = 0.8;

/// The allowance, in cells, for rounding in a cell's distance from the eye.
const RADIUS_MARGIN_CELLS: f64 = 1e-3;

/// Sweeps a viewshed. Returns its cells, and the indices of those that are undecided.
///
/// Returns `None` unless the scene is one elevation grid, the raster has that grid's cells, and the
/// eye is above the ground.
pub(super) fn sweep(job: &ViewshedJob<'_>) -> Option<(Cells, Vec<u32>)> {
    let view = GridView::new(job)?;
    let wedges = Wedge::all(&view)?;
    let (mut states, value_range) = hidden_cells(&view, &wedges);
    let margins = view.margins(value_range)?;

    // The eye's own cell may be in no wedge.
    let undecided: Vec<u32> = view.eye_cell().into_iter().collect();
    let results = Mutex::new((&mut states, undecided));
    let progress = job.terrain.progress;
    wedges.par_iter().for_each(|wedge| {
        let found = walk::walk(&view, &margins, wedge);
        progress(SWEEP_PROGRESS_SHARE / wedges.len() as f64);
        let (states, undecided) = &mut *results.lock().expect("no thread has panicked");
        for cell in found.seen {
            if let Some(state) = &mut states[cell as usize] {
                *state = CellState::Seen;
            }
        }
        undecided.extend(found.undecided);
    });
    let (_, mut undecided) = results.into_inner().expect("no thread has panicked");
    undecided.retain(|&cell| states[cell as usize].is_some());
    undecided.sort_unstable();

    let frame = job.terrain.mode.map_frame();
    let to_map = frame.map_or([0.0, 1.0], |frame| [frame.origin.z, frame.scale.z]);
    let heights = CellHeights::Grid {
        values: view.grid.values().clone(),
        order: view.order,
        conversions: [view.grid.z_offset_and_scale(), to_map],
    };
    Some((Cells { states, heights }, undecided))
}

/// Marks as hidden each cell that has ground and is within the radius. Also returns the lowest and
/// the highest of the grid's values.
fn hidden_cells(view: &GridView<'_>, wedges: &[Wedge]) -> (Vec<Option<CellState>>, [f64; 2]) {
    const NO_RANGE: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];
    let union = |a: [f64; 2], b: [f64; 2]| [fast_min(b[0], a[0]), fast_max(b[1], a[1])];

    // Between these two squared distances, only the true distance can tell if a cell is in range.
    let radius_band = view.job.lookout.radius().map(|radius| {
        let stretches = wedges.iter().map(|wedge| wedge.stretch);
        let [min_stretch, max_stretch] = stretches.fold([1.0; 2], union);
        let margin = RADIUS_MARGIN_CELLS * view.squared_diagonal().sqrt();
        let inner = (radius - margin).max(0.0).powi(2) / max_stretch;
        [inner, (radius + margin).powi(2) / min_stretch]
    });

    let [columns, rows] = view.order.size;
    let mut states = vec![None; columns * rows];
    let mark_row = |(row, states): (usize, &mut [Option<CellState>])| {
        let grid_row = view.order.row(row);
        let values = &view.grid.values()[grid_row * columns..][..columns];
        for (state, value) in states.iter_mut().zip(values) {
            *state = (!value.is_nan()).then_some(CellState::Hidden);
        }
        if let Some([inner, outer]) = radius_band {
            let y = grid_row as f64 - view.eye.y;
            for (column, state) in (0_u32..).zip(states) {
                let squared = view.squared_length([f64::from(column) - view.eye.x, y]);
                let cell = row * columns + column as usize;
                if squared > outer || squared >= inner && !view.job.is_in_radius(cell) {
                    *state = None;
                }
            }
        }

        range_and_holes(values).0
    };
    let rows = states.par_chunks_mut(columns).enumerate();
    let range = rows.map(mark_row).reduce(|| NO_RANGE, union);
    (states, range)
}
