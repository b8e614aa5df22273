//! A table of any length, answered a batch at a time.

use crate::failure::{Failure, Result};
use crate::world::World;

/// A batch is a whole number of these, so what is printed before an error depends on neither
/// the threads nor the memory.
pub(crate) const BLOCK_ROWS: usize = 1 << 13;

/// What a terrain's batch length allows for the question itself.
const USUAL_ROW_BYTES: usize = 24;

pub(crate) struct RowBatch<T> {
    /// The number of its first row in the table.
    pub(crate) first: usize,
    pub(crate) questions: Vec<T>,
    /// The further cells of all the rows, each with a line feed after it.
    further: String,
    /// Where each row's cells end; empty if there are none.
    ends: Vec<usize>,
}

impl<T> RowBatch<T> {
    pub(crate) fn further(&self, row: usize) -> impl Iterator<Item = &str> {
        let end = |row: Option<usize>| row.and_then(|row| self.ends.get(row)).map_or(0, |&it| it);
        self.further[end(row.checked_sub(1))..end(Some(row))].split_terminator('\n')
    }

    pub(crate) fn push<'a>(&mut self, question: T, further: impl IntoIterator<Item = &'a str>) {
        self.questions.push(question);
        (self.further).extend(further.into_iter().flat_map(|cell| [cell, "\n"]));
        (self.ends).extend((!self.further.is_empty()).then_some(self.further.len()));
    }

    /// Gives `answer` batches of up to `most_rows`, or fewer if their own bytes would crowd out a
    /// pager. `push` puts a row in one. Returns how many there were.
    pub(crate) fn for_each<R, E>(
        world: &World,
        most_rows: usize,
        mut rows: impl Iterator<Item = Result<R, E>>,
        push: impl Fn(&mut Self, R) -> Result<()>,
        mut answer: impl FnMut(&Self) -> Result<()>,
    ) -> Result<usize>
    where
        Failure: From<E>,
    {
        let memory = world.memory().unwrap_or(usize::MAX);
        let mut batch = Self {
            first: 0,
            questions: Vec::new(),
            further: String::new(),
            ends: Vec::new(),
        };
        loop {
            let mut read_block = |batch: &mut Self| {
                let before = batch.questions.len();
                let read = (rows.by_ref().take(BLOCK_ROWS)).try_for_each(|row| push(batch, row?));
                let read = read.inspect_err(|_| batch.questions.truncate(before));
                read.map(|()| batch.questions.len() - before == BLOCK_ROWS)
            };
            let mut has_more = read_block(&mut batch);
            while matches!(has_more, Ok(true)) && batch.has_room(most_rows, memory) {
                has_more = read_block(&mut batch);
            }
            if !batch.questions.is_empty() {
                let left = memory.saturating_sub(batch.own_bytes());
                world.pager().inspect(|pager| pager.set_memory(left));
                answer(&batch)?;
            }
            batch.first += batch.questions.len();
            if !has_more? {
                return Ok(batch.first);
            }
            batch.questions.clear();
            batch.further.clear();
            batch.ends.clear();
        }
    }

    fn has_room(&self, most_rows: usize, memory: usize) -> bool {
        let rows = self.questions.len() + BLOCK_ROWS;
        let crowded_out = most_rows as f64 * self.own_bytes() as f64 / memory as f64;
        rows + crowded_out as usize <= most_rows
    }

    fn own_bytes(&self) -> usize {
        let questions = self.questions.len() * size_of::<T>().saturating_sub(USUAL_ROW_BYTES);
        questions + self.further.len() + size_of_val(&self.ends[..])
    }
}
