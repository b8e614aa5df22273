//! The lesson cannot go stale.

const LESSON: &str = include_str!("../docs/drive.md");
const STEP: &str = include_str!("../crates/osgish-manip/src/drive/step.rs");
const FIGURES: &str = include_str!("../examples/drive_lesson.rs");

fn unindented(text: &str) -> String {
    text.lines()
        .map(|line| format!("\n{}", line.trim()))
        .collect::<String>()
        + "\n"
}

/// What lies between each start and the next end.
fn parts(start: &str, end: &str) -> Vec<&'static str> {
    let rests = LESSON.split(start).skip(1);
    rests.map(|rest| rest.split_once(end).unwrap().0).collect()
}

#[test]
fn every_quotation_is_whole_lines_of_the_step() {
    let quotations = parts("```rust\n", "```");
    assert!(quotations.len() >= 5);
    for quotation in quotations {
        let is_there = unindented(STEP).contains(&unindented(quotation));
        assert!(is_there, "step.rs no longer has:\n{quotation}");
    }
}

#[test]
fn every_figure_is_drawn_by_the_example() {
    let names = parts("](pictures/", ")");
    assert_eq!(names.len(), 6);
    for name in names {
        assert!(FIGURES.contains(&format!("\"{name}\"")), "{name}");
    }
}
