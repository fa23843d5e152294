//! This module cuts a picture into regions that the device can draw.

use anyhow::{Result, ensure};

use super::readback::FrameRegion;
use super::settings::ExportSettings;
use super::source::ExportSource;
use crate::compile::check_tiling;
use crate::diagnostic::Diagnostic;
use crate::effect::FrameMemory;
use crate::gpu::Gpu;
use crate::rewrite::tile::Tile;

/// Each tile is compiled, so they are large.
const LARGEST_TILE: u32 = 8192;
const SMALLEST_TILE: u32 = 256;
const MAX_TILES: u64 = 4096;

/// Sizes here are in the frame's pixels, each of which is drawn as `supersample` pixels each way.
pub struct Tiling {
    frame: [u32; 2],
    tile: [u32; 2],
    supersample: u32,
}

impl Tiling {
    /// Cuts the frame into tiles of equal size, with sides of about `side` at most. Those are even, so that derivatives
    /// and chroma pair the same pixels as in one piece.
    fn with_side(frame: [u32; 2], side: u32, supersample: u32) -> Self {
        let tile = frame.map(|whole| whole.div_ceil(whole.div_ceil(side)).next_multiple_of(2).min(whole));
        Self { frame, tile, supersample }
    }

    /// Chooses the fewest tiles that the device can draw, unless the user asks for a size. The export has `frames`
    /// frames of size `frame`.
    pub fn new(
        gpu: &Gpu,
        source: &ExportSource,
        frame: [u32; 2],
        settings: &ExportSettings,
        frames: u64,
    ) -> Result<Self> {
        let effect = &source.program.effect;
        let supersample = settings.supersample;
        let check = |tiling: &Self| {
            let [width, height] = tiling.screen();
            let limit = gpu.limits.side;
            ensure!(
                width.max(height) <= limit,
                "this device draws {limit} pixels a side at most, not {width} x {height}"
            );
            Ok(gpu.limits.check(effect, &source.values, tiling.screen(), 0)?)
        };
        let one_piece = Self { frame, tile: frame, supersample };
        let (tiling, why_tiled) = match (settings.tile, check(&one_piece)) {
            (None, Ok(())) => return Ok(one_piece),
            (Some(side), _) => (Self::with_side(frame, side, supersample), "`--tile` asks for tiles".to_owned()),
            (None, Err(too_large)) => {
                let halvings = std::iter::successors(Some(LARGEST_TILE), |side| Some(side / 2));
                let sides = halvings.take_while(|&side| side >= SMALLEST_TILE);
                let mut tilings = sides.map(|side| Self::with_side(frame, side / supersample, supersample));
                let why_tiled = match too_large.downcast_ref::<Diagnostic>() {
                    Some(problem) => format!("{}, which `--max-memory` raises", problem.message),
                    None => too_large.to_string(),
                };
                (tilings.find(|tiling| check(tiling).is_ok()).ok_or(too_large)?, why_tiled)
            }
        };
        check(&tiling)?;
        if tiling.count() > 1 {
            ensure!(tiling.count() <= MAX_TILES, "a picture may have {MAX_TILES} tiles at most");
            check_tiling(effect).map_err(|problem| problem.note(&why_tiled))?;
            ensure!(
                effect.memory == FrameMemory::None || frames == 1,
                "an effect that has state can be drawn in tiles only one frame at a time, and {why_tiled}"
            );
        }
        Ok(tiling)
    }

    /// Returns the size of what is drawn at once.
    pub fn screen(&self) -> [u32; 2] {
        self.tile.map(|side| side * self.supersample)
    }

    pub fn count(&self) -> u64 {
        (0..2).map(|axis| u64::from(self.frame[axis].div_ceil(self.tile[axis]))).product()
    }

    /// Returns the regions of frame `number`, each with its tile unless it is the only one.
    pub fn regions(&self, number: u64) -> impl Iterator<Item = (FrameRegion, Option<Tile>)> {
        let starts = |axis: usize| (0..self.frame[axis]).step_by(self.tile[axis] as usize);
        starts(1).flat_map(move |y| starts(0).map(move |x| [x, y])).map(move |origin| {
            let size = [0, 1].map(|axis| self.tile[axis].min(self.frame[axis] - origin[axis]));
            let [origin_on_screen, whole] = [origin, self.frame].map(|sides| sides.map(|side| side * self.supersample));
            let tile = Tile { origin: origin_on_screen, size: self.screen(), whole };
            (FrameRegion { origin, size, ..FrameRegion::whole(number, self.frame) }, (self.count() > 1).then_some(tile))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_cover_each_pixel_once_and_start_on_even_ones() {
        for (frame, side) in [([100, 60], 32), ([101, 33], 50), ([65, 1], 64), ([7, 9], 2)] {
            let tiling = Tiling::with_side(frame, side, 1);
            let mut covered = vec![0; (frame[0] * frame[1]) as usize];
            for (FrameRegion { origin: [left, top], size: [width, height], .. }, _) in tiling.regions(0) {
                assert!(left % 2 == 0 && top % 2 == 0 && width <= side && height <= side, "{frame:?}");
                for y in top..top + height {
                    for x in left..left + width {
                        covered[(y * frame[0] + x) as usize] += 1;
                    }
                }
            }
            assert!(covered.iter().all(|&times| times == 1), "{frame:?}");
            assert_eq!(tiling.regions(0).count() as u64, tiling.count());
        }
    }

    #[test]
    fn a_supersampled_tile_is_placed_in_the_screens_pixels() {
        let (region, tile) = Tiling::with_side([100, 40], 64, 3).regions(0).last().unwrap();
        let Tile { origin, size, whole } = tile.unwrap();
        assert_eq!([region.origin, region.size], [[50, 0], [50, 40]]);
        assert_eq!([origin, size, whole], [[150, 0], [150, 120], [300, 120]]);
    }

    #[test]
    fn a_frame_that_fits_is_no_tile() {
        let tiles: Vec<_> = Tiling::with_side([63, 63], 64, 1).regions(0).map(|(_, tile)| tile.is_some()).collect();
        assert_eq!(tiles, [false]);
    }
}
