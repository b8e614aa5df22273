//! Times the two Rust libraries that osgish is compared with: `parry` (parry3d-f64) and `obvhs`.

mod harness;
mod obvhs_peer;
mod parry_peer;

use std::process::ExitCode;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let result = match args
        .first()
        .filter(|_| args.len() >= 5 && args.len() % 3 == 2)
        .map(String::as_str)
    {
        Some("parry") => harness::run::<parry_peer::Parry>(&args[1], &args[2..]),
        Some("obvhs") => harness::run::<obvhs_peer::Obvhs>(&args[1], &args[2..]),
        _ => {
            eprintln!(
                "usage: rust-peers parry|obvhs SCENE (nearest|any|all|moving COUNT SEGMENTS)..."
            );
            return ExitCode::from(2);
        }
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
