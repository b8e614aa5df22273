//! Times one query in osgish and in both builds of parry, and prints a row of the table.

use std::hint::black_box;

use cpu_time::ThreadTime;

const MAX_ROUNDS: usize = 7;
/// A round repeats the inputs until it has taken this long, because reading the clock takes longer
/// than the quickest queries.
const MIN_ROUND_SECONDS: f64 = 0.005;
/// No further round starts once the rounds of a row have taken this long.
const MAX_ROW_SECONDS: f64 = 2.0;

pub(crate) fn print_header() {
    println!(
        "| scene | query | osgish, µs | parry f32 | parry f64 | ratio to the faster \
         | results that differ |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
}

/// Prints each library's best time per input, and the number of inputs for which osgish's result
/// differs from that of parry's `f64` build by more than `tolerance`.
///
/// `run` runs the query with a library: 0 is osgish, 1 is parry's `f32` build and 2 is its `f64`
/// build. The three take turns for several rounds.
pub(crate) fn print_row<T>(
    scene_name: &str,
    query_name: &str,
    inputs: &[T],
    tolerance: f64,
    mut run: impl FnMut(usize, &T) -> f64,
) {
    let mut best_times = [f64::INFINITY; 3];
    let mut results = [(); 3].map(|()| vec![0.0; inputs.len()]);
    let mut repeats = [1; 3];
    let row_start = ThreadTime::now();
    for _ in 0..MAX_ROUNDS {
        for library in 0..3 {
            let start = ThreadTime::now();
            for _ in 0..repeats[library] {
                for (input, result) in inputs.iter().zip(&mut results[library]) {
                    *result = black_box(run(library, black_box(input)));
                }
            }
            let seconds = start.elapsed().as_secs_f64() / f64::from(repeats[library]);
            repeats[library] = (MIN_ROUND_SECONDS / seconds).ceil() as u32;
            best_times[library] = best_times[library].min(seconds * 1e6 / inputs.len() as f64);
        }
        if row_start.elapsed().as_secs_f64() > MAX_ROW_SECONDS {
            break;
        }
    }

    let [ours, _, theirs] = results;
    let differs = |(a, b): &(&f64, &f64)| (*a - *b).abs() > tolerance;
    let mismatches = ours.iter().zip(&theirs).filter(differs).count();
    let [osgish, parry_f32, parry_f64] = best_times;
    let ratio = osgish / parry_f32.min(parry_f64);
    println!(
        "| {scene_name} | {query_name} | {osgish:.3} | {parry_f32:.3} | {parry_f64:.3} \
         | {ratio:.4} | {mismatches} |"
    );
}
