//! A table of any length, answered a batch at a time.

use crate::error::{CliError, Result};
use crate::scene::world::World;

/// A batch is a whole number of these, so what is printed before an error depends on neither
/// the threads nor the memory.
pub(crate) const BLOCK_ROWS: usize = 1 << 13;

/// What a terrain's batch length allows for the query itself.
const BUDGETED_QUERY_BYTES: usize = 24;

pub(crate) struct RowBatch<T> {
    /// The number of its first row in the table.
    pub(crate) first: usize,
    pub(crate) queries: Vec<T>,
    /// The further cells of all the rows, one after another.
    further: Vec<u8>,
    /// The end offset of each cell in `further`. Every row has `cells_per_row` cells.
    ends: Vec<usize>,
    cells_per_row: usize,
}

impl<T> RowBatch<T> {
    pub(crate) fn further(&self, row: usize) -> impl Iterator<Item = &[u8]> {
        let cells = row * self.cells_per_row..(row + 1) * self.cells_per_row;
        cells.map(|cell| {
            let start = cell.checked_sub(1).map_or(0, |before| self.ends[before]);
            &self.further[start..self.ends[cell]]
        })
    }

    pub(crate) fn push<'a>(&mut self, query: T, further: impl IntoIterator<Item = &'a [u8]>) {
        self.queries.push(query);
        let before = self.ends.len();
        for cell in further {
            self.further.extend_from_slice(cell);
            self.ends.push(self.further.len());
        }
        self.cells_per_row = self.ends.len() - before;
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
        CliError: From<E>,
    {
        let memory = world.memory().unwrap_or(usize::MAX);
        let mut batch = Self {
            first: 0,
            queries: Vec::new(),
            further: Vec::new(),
            ends: Vec::new(),
            cells_per_row: 0,
        };
        loop {
            let mut read_block = |batch: &mut Self| {
                let before = batch.queries.len();
                let read = rows
                    .by_ref()
                    .take(BLOCK_ROWS)
                    .try_for_each(|row| push(batch, row?));
                let read = read.inspect_err(|_| batch.queries.truncate(before));
                read.map(|()| batch.queries.len() - before == BLOCK_ROWS)
            };
            let mut has_more = read_block(&mut batch);
            while matches!(has_more, Ok(true)) && batch.has_room(most_rows, memory) {
                has_more = read_block(&mut batch);
            }
            if !batch.queries.is_empty() {
                let left = memory.saturating_sub(batch.own_bytes());
                world.pager().inspect(|pager| pager.set_memory(left));
                answer(&batch)?;
            }
            batch.first += batch.queries.len();
            if !has_more? {
                return Ok(batch.first);
            }
            batch.queries.clear();
            batch.further.clear();
            batch.ends.clear();
        }
    }

    fn has_room(&self, most_rows: usize, memory: usize) -> bool {
        let rows = self.queries.len() + BLOCK_ROWS;
        let crowded_out = most_rows as f64 * self.own_bytes() as f64 / memory as f64;
        rows + crowded_out as usize <= most_rows
    }

    fn own_bytes(&self) -> usize {
        let queries = self.queries.len() * size_of::<T>().saturating_sub(BUDGETED_QUERY_BYTES);
        queries + self.further.len() + size_of_val(&self.ends[..])
    }
}
