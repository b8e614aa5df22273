//! Reads an input table of any length in batches, so that memory use stays bounded.

use crate::error::{CliError, Result};
use crate::scene::world::World;

/// The number of rows in a block, which is the unit in which input is read.
///
/// A batch consists of whole blocks. How many depends on the thread count and the memory budget. If
/// a row is invalid, every block before the one that contains it is still run, so the output before
/// the error does not depend on the batch size.
pub(crate) const BLOCK_ROWS: usize = 1 << 13;

/// The size of one query's input, as assumed by `Terrain::batch_len`. That method chooses a batch
/// length that fits the memory budget.
///
/// A table row may take more bytes than this, for example if it has extra columns besides its
/// query. The excess bytes are called *unbudgeted*. They are subtracted from the memory allowed to
/// the pager, which loads a paged scene's files on demand.
const BUDGETED_QUERY_BYTES: usize = 24;

/// Consecutive rows of an input table. Each row has a query of type `T`, and may have extra cells
/// that are copied to the output.
pub(crate) struct RowBatch<T> {
    /// The index in the table of the batch's first row.
    pub(crate) first_row: usize,
    pub(crate) queries: Vec<T>,
    /// The extra cells of all the rows, concatenated.
    extra_bytes: Vec<u8>,
    /// The end offset of each cell in `extra_bytes`.
    cell_ends: Vec<usize>,
    /// The number of extra cells, which is the same in every row.
    cells_per_row: usize,
}

impl<T> RowBatch<T> {
    /// Splits `rows` into batches and calls `run_batch` on each. Returns the total number of rows.
    ///
    /// `push_row` must add one parsed row to the batch. A batch has at least one block, and further
    /// blocks are added while it stays within `max_rows`. In a paged scene, the batch and the pager
    /// share one memory budget, so a batch of large rows stops short of `max_rows`.
    pub(crate) fn for_each<R, E>(
        world: &World,
        max_rows: usize,
        mut rows: impl Iterator<Item = Result<R, E>>,
        push_row: impl Fn(&mut Self, R) -> Result<()>,
        mut run_batch: impl FnMut(&Self) -> Result<()>,
    ) -> Result<usize>
    where
        CliError: From<E>,
    {
        let budget = world.memory_budget().unwrap_or(usize::MAX);
        let mut batch = Self {
            first_row: 0,
            queries: Vec::new(),
            extra_bytes: Vec::new(),
            cell_ends: Vec::new(),
            cells_per_row: 0,
        };
        loop {
            let mut has_more = batch.read_block(&mut rows, &push_row);
            while matches!(has_more, Ok(true)) && batch.has_room_for_block(max_rows, budget) {
                has_more = batch.read_block(&mut rows, &push_row);
            }

            if !batch.queries.is_empty() {
                if let Some(pager) = world.pager() {
                    pager.set_memory(budget.saturating_sub(batch.unbudgeted_bytes()));
                }
                run_batch(&batch)?;
            }
            batch.first_row += batch.queries.len();

            // A read error is returned only here, after the valid blocks before it have been run.
            if !has_more? {
                return Ok(batch.first_row);
            }
            batch.queries.clear();
            batch.extra_bytes.clear();
            batch.cell_ends.clear();
        }
    }

    /// Appends a row.
    pub(crate) fn push<'a>(&mut self, query: T, extra_cells: impl IntoIterator<Item = &'a [u8]>) {
        self.queries.push(query);
        let cells_before = self.cell_ends.len();
        for cell in extra_cells {
            self.extra_bytes.extend_from_slice(cell);
            self.cell_ends.push(self.extra_bytes.len());
        }
        self.cells_per_row = self.cell_ends.len() - cells_before;
    }

    /// Returns the extra cells of the row at `index` within this batch.
    pub(crate) fn extra_cells(&self, index: usize) -> impl Iterator<Item = &[u8]> {
        let cells = index * self.cells_per_row..(index + 1) * self.cells_per_row;
        cells.map(|cell| {
            let start = cell
                .checked_sub(1)
                .map_or(0, |previous| self.cell_ends[previous]);
            &self.extra_bytes[start..self.cell_ends[cell]]
        })
    }

    /// Appends up to one block of rows. Returns `true` if more rows may follow.
    ///
    /// If a row is invalid, the block's queries are removed again.
    fn read_block<R, E>(
        &mut self,
        rows: &mut impl Iterator<Item = Result<R, E>>,
        push_row: &impl Fn(&mut Self, R) -> Result<()>,
    ) -> Result<bool>
    where
        CliError: From<E>,
    {
        let rows_before = self.queries.len();
        let pushed = rows
            .take(BLOCK_ROWS)
            .try_for_each(|row| push_row(self, row?));
        if let Err(error) = pushed {
            self.queries.truncate(rows_before);
            return Err(error);
        }
        Ok(self.queries.len() - rows_before == BLOCK_ROWS)
    }

    /// Returns whether the batch can take one more block.
    ///
    /// `max_rows` was computed for the whole `budget`. So if unbudgeted bytes use 10% of the
    /// budget, the batch may hold only 90% of `max_rows`.
    fn has_room_for_block(&self, max_rows: usize, budget: usize) -> bool {
        let rows = self.queries.len() + BLOCK_ROWS;
        let displaced_rows = max_rows as f64 * self.unbudgeted_bytes() as f64 / budget as f64;
        rows + displaced_rows as usize <= max_rows
    }

    /// Returns the memory that the batch uses beyond [`BUDGETED_QUERY_BYTES`] per query.
    fn unbudgeted_bytes(&self) -> usize {
        let query_bytes = self.queries.len() * size_of::<T>().saturating_sub(BUDGETED_QUERY_BYTES);
        query_bytes + self.extra_bytes.len() + size_of_val(&self.cell_ends[..])
    }
}
