//! Cutting a picture into parts that the device can draw.

use anyhow::{Result, ensure};

use super::job::Settings;
use super::ring::Part;
use super::script::Script;
use crate::compile::{Tile, check_tiling};
use crate::effect::Memory;
use crate::gpu::Gpu;

/// Each tile is compiled, so they are large.
const LARGEST_TILE: u32 = 8192;
const SMALLEST_TILE: u32 = 256;
const MOST_TILES: u64 = 4096;

/// In pixels of the frame, of which each is `supersample` of the screen's, each way.
pub struct Tiling {
    frame: [u32; 2],
    tile: [u32; 2],
    supersample: u32,
}

impl Tiling {
    pub fn new(gpu: &Gpu, script: &Script, frame: [u32; 2], settings: &Settings, frames: u64) -> Result<Self> {
        let (effect, supersample) = (&script.program.effect, settings.supersample);
        // Even, so that derivatives and chroma pair the same pixels as in one piece.
        let with_side = |side: u32| {
            let tile = frame.map(|whole| whole.div_ceil(whole.div_ceil(side)).next_multiple_of(2).min(whole));
            Self { frame, tile, supersample }
        };
        let check = |tiling: &Self| {
            let ([width, height], limit) = (tiling.screen(), gpu.limits.side);
            ensure!(
                width.max(height) <= limit,
                "this device draws {limit} pixels a side at most, not {width} x {height}"
            );
            Ok(gpu.limits.check(effect, &script.values, tiling.screen(), 0)?)
        };
        let one_piece = Self { frame, tile: frame, supersample };
        let (tiling, need) = match (settings.tile, check(&one_piece)) {
            (None, Ok(())) => return Ok(one_piece),
            (Some(side), _) => (with_side(side), "`--tile` asks for tiles".to_owned()),
            (None, Err(too_large)) => {
                let sides = std::iter::successors(Some(LARGEST_TILE), |side| {
                    Some(side / 2).filter(|&side| side >= SMALLEST_TILE)
                });
                let fitting = sides.map(|side| with_side(side / supersample)).find(|tiling| check(tiling).is_ok());
                let need = too_large.downcast_ref::<crate::diagnostic::Diagnostic>().map_or_else(
                    || too_large.to_string(),
                    |problem| format!("{}, which `--max-memory` raises", problem.message),
                );
                (fitting.ok_or(too_large)?, need)
            }
        };
        check(&tiling)?;
        if tiling.count() > 1 {
            ensure!(tiling.count() <= MOST_TILES, "a picture may have {MOST_TILES} tiles at most");
            check_tiling(effect).map_err(|problem| problem.note(&need))?;
            ensure!(
                effect.memory == Memory::None || frames == 1,
                "an effect that has state can be drawn in tiles only one frame at a time, and {need}"
            );
        }
        Ok(tiling)
    }

    /// The size of what is drawn at once.
    pub fn screen(&self) -> [u32; 2] {
        self.tile.map(|side| side * self.supersample)
    }

    pub fn count(&self) -> u64 {
        (0..2).map(|axis| u64::from(self.frame[axis].div_ceil(self.tile[axis]))).product()
    }

    /// The parts of frame `number`, each with its tile unless it is the only one.
    pub fn parts(&self, number: u64) -> impl Iterator<Item = (Part, Option<Tile>)> {
        let starts = |axis: usize| (0..self.frame[axis]).step_by(self.tile[axis] as usize);
        starts(1).flat_map(move |y| starts(0).map(move |x| [x, y])).map(move |origin| {
            let size = [0, 1].map(|axis| self.tile[axis].min(self.frame[axis] - origin[axis]));
            let [origin_on_screen, whole] = [origin, self.frame].map(|sides| sides.map(|side| side * self.supersample));
            let tile = Tile { origin: origin_on_screen, size: self.screen(), whole };
            (Part { origin, size, ..Part::whole(number, self.frame) }, (self.count() > 1).then_some(tile))
        })
    }
}
