//! This module describes the grid of a sprite sheet, and its limits.

use anyhow::{Result, ensure};

/// Frames lie in the cells row by row, from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpriteSheet {
    pub columns: u32,
    pub rows: u32,
}

impl SpriteSheet {
    pub const MAX_CELLS: u32 = 4096;
    /// Engines load no larger texture.
    const LARGEST_SIDE: u64 = 16_384;

    pub fn cells(self) -> u64 {
        u64::from(self.columns) * u64::from(self.rows)
    }

    /// Returns the whole sheet's size, or fails if that is past the limit.
    pub fn size_for(self, [cell_width, cell_height]: [u32; 2]) -> Result<[u32; 2]> {
        let Self { columns, rows } = self;
        let width = u64::from(columns) * u64::from(cell_width);
        let height = u64::from(rows) * u64::from(cell_height);
        ensure!(
            width.max(height) <= Self::LARGEST_SIDE,
            "{columns} x {rows} cells of {cell_width} x {cell_height} make a sheet of {width} x {height}, but its sides \
             may be {} at most; make the cells smaller",
            Self::LARGEST_SIDE
        );
        Ok([width as u32, height as u32])
    }
}
