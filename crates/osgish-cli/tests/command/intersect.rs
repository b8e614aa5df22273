//! Tests of `osgish intersect`.

use crate::{THROUGH_THE_BRIDGE, column, run, stdout_of};

/// A segment in `demo:town` that hits nothing.
const IN_THE_AIR: &str = "0,0,9,0,0,8\n";

#[test]
fn hits_are_sorted_by_segment_and_then_by_ratio() {
    let input = format!("{IN_THE_AIR}{THROUGH_THE_BRIDGE}");
    let expected = "segment,ratio,x,y,z,nx,ny,nz,primitive,path
1,0.25,0.0,27.0,4.0,0.0,0.0,1.0,2,town/bridge
1,0.28125,0.0,27.0,3.5,0.0,0.0,-1.0,0,town/bridge
1,0.5,0.0,27.0,0.0,0.0,0.0,1.0,1,town/streets
";
    assert_eq!(
        stdout_of("intersect demo:town --segments -", &input),
        expected
    );

    for (flags, hit_count) in [("--hits nearest", 1), ("--hits any", 1), ("--mask 0x0", 0)] {
        let table = stdout_of(&format!("intersect demo:town --segments - {flags}"), &input);
        assert_eq!(table.lines().count(), 1 + hit_count);
    }
}

#[test]
fn a_long_input_keeps_its_numbering_on_any_number_of_threads() {
    let input = IN_THE_AIR.repeat(70_000) + THROUGH_THE_BRIDGE;
    for threads in [1, 3] {
        let arguments = format!("intersect demo:town --segments - --threads {threads} --timing");
        let outcome = run(&arguments, &input);
        assert_eq!(column(&outcome.stdout, "segment"), ["70000"; 3]);

        let timing = outcome.stderr;
        assert!(timing.starts_with("timing load_s="), "{timing}");
        assert!(
            timing.contains(" segments=70001 hits=3 build_cpu_s="),
            "{timing}"
        );
    }
}

#[test]
fn the_rows_printed_before_a_late_error_do_not_depend_on_the_thread_count() {
    let input = THROUGH_THE_BRIDGE.repeat(20_000) + "oops\n";
    for threads in [1, 3] {
        let arguments = format!("intersect demo:town --segments - --hits any --threads {threads}");
        let outcome = run(&arguments, &input);
        outcome.assert_reports(1, ":20001: ");
        // Input is read in blocks of 8,192 rows, and two whole blocks precede the bad row.
        assert_eq!(outcome.stdout.lines().count(), 1 + 16_384);
    }
}
