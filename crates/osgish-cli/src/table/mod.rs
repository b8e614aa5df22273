//! Rows of results: CSV for a pipe or a file, and a short aligned excerpt for a terminal.

mod aligned;

use std::io;
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};
use crate::output::Output;
use aligned::Aligned;
pub(crate) use aligned::Excerpt;

#[derive(Clone, Copy)]
pub(crate) enum Cell<'a> {
    Count(usize),
    Number(f64),
    Text(&'a str),
    Empty,
}

pub(crate) struct Table {
    style: Style,
    name: PathBuf,
    /// Held back until there is more to print, so that a run that fails early prints nothing.
    header: Option<&'static str>,
}

enum Style {
    Csv(Box<csv::Writer<Output>>),
    Aligned(Aligned, Output),
}

impl Table {
    /// `header` has the columns' names between commas.
    pub(crate) fn create(path: &Path, header: &'static str, excerpt: Excerpt) -> Result<Self> {
        let output = Output::create(path)?;
        let name = output.name.clone();
        Ok(if output.is_terminal {
            Self {
                style: Style::Aligned(Aligned::new(header, excerpt), output),
                name,
                header: None,
            }
        } else {
            let writer = csv::WriterBuilder::new()
                .buffer_capacity(1 << 16)
                .from_writer(output);
            Self {
                style: Style::Csv(Box::new(writer)),
                name,
                header: Some(header),
            }
        })
    }

    pub(crate) fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<()> {
        self.print_header()?;
        self.print(cells)
    }

    /// Only a terminal is shown the summary.
    pub(crate) fn finish(mut self, summary: &str) -> Result<()> {
        self.print_header()?;
        match self.style {
            Style::Csv(writer) => {
                let output = writer.into_inner().map_err(csv::IntoInnerError::into_error);
                output.map_err(Failure::of(&self.name))?.finish()
            }
            Style::Aligned(aligned, output) => output.finish_with(&aligned.text(summary)),
        }
    }

    fn print_header(&mut self) -> Result<()> {
        self.header.take().map_or(Ok(()), |header| {
            self.print(header.split(',').map(Cell::Text))
        })
    }

    fn print<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<()> {
        match &mut self.style {
            Style::Csv(writer) => write_row(writer, cells).map_err(|error| {
                Failure::of(&self.name)(match error.into_kind() {
                    csv::ErrorKind::Io(error) => error,
                    _ => io::Error::other("a row does not fit its table"),
                })
            }),
            Style::Aligned(aligned, _) => {
                aligned.push(cells);
                Ok(())
            }
        }
    }
}

fn write_row<'a>(
    writer: &mut csv::Writer<Output>,
    cells: impl IntoIterator<Item = Cell<'a>>,
) -> csv::Result<()> {
    let mut digits = zmij::Buffer::new();
    for cell in cells {
        match cell {
            Cell::Count(count) => writer.write_field(count.to_string()),
            // Adding 0 clears a minus zero.
            Cell::Number(number) => writer.write_field(digits.format(number + 0.0)),
            // A spreadsheet would run such a name as a formula.
            Cell::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
                writer.write_field(format!("'{text}"))
            }
            Cell::Text(text) => writer.write_field(text),
            Cell::Empty => writer.write_field(""),
        }?;
    }
    writer.write_record(None::<&[u8]>)
}
