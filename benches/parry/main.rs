//! Times queries other than plain segments in osgish, and in parry's `f32` and `f64` builds.
//!
//! Run it with `cargo run --release --package osgish-parry`. Any further arguments are scene files,
//! on which closest points and sweeps are timed too.

mod inside;
mod instances;
mod objects;
#[allow(dead_code, reason = "only the `speed` benchmark edits the city")]
#[path = "../speed/scenes.rs"]
mod scenes;
mod shapes;
mod timing;

const QUERY_COUNT: usize = 4000;
/// Two distances, or two fractions of a sweep, are a mismatch if they differ by more than this.
const TOLERANCE: f64 = 1e-3;

fn main() {
    timing::print_header();
    shapes::benchmark(std::env::args().skip(1));
    inside::benchmark();
    instances::benchmark();
    objects::benchmark();
}
