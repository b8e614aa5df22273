//! Checks that the lesson in `docs/drive.md` matches the code that it explains.

const LESSON: &str = include_str!("../docs/drive.md");
const STEP_SOURCE: &str = include_str!("../crates/osgish-manip/src/drive/step.rs");
const FIGURES_SOURCE: &str = include_str!("../examples/drive_lesson.rs");

/// Trims every line, and puts a newline at each end of the text. This makes `contains` match only
/// whole lines.
fn trim_lines(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    format!("\n{}\n", lines.join("\n"))
}

/// Returns each piece of the lesson that lies between a `start` marker and the next `end` marker.
fn lesson_text_between(start: &str, end: &str) -> Vec<&'static str> {
    LESSON
        .split(start)
        .skip(1)
        .map(|after_start| after_start.split_once(end).unwrap().0)
        .collect()
}

#[test]
fn every_code_block_quotes_whole_lines_of_step_rs() {
    let code_blocks = lesson_text_between("```rust\n", "```");
    assert!(code_blocks.len() >= 5);
    let source = trim_lines(STEP_SOURCE);
    for code in code_blocks {
        assert!(
            source.contains(&trim_lines(code)),
            "step.rs does not contain:\n{code}"
        );
    }
}

#[test]
fn every_figure_is_drawn_by_the_example() {
    let file_names = lesson_text_between("](pictures/", ")");
    assert_eq!(file_names.len(), 6);
    for name in file_names {
        assert!(
            FIGURES_SOURCE.contains(&format!("\"{name}\"")),
            "drive_lesson.rs does not draw {name}"
        );
    }
}
