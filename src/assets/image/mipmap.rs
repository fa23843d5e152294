//! This module makes mipmaps of an image of any size. Each texel is the mean of exactly the area that it covers in the
//! level above, so every level has the mean of the whole image.

use glam::Vec4;

/// Returns all levels, starting with `first`. `read` gives the numbers to average for a texel, and `write` is its
/// inverse.
pub fn chain<T: Copy>(
    first: Vec<T>,
    size: [u32; 2],
    read: impl Fn([T; 4]) -> Vec4,
    write: impl Fn(Vec4) -> [T; 4],
) -> Vec<Vec<T>> {
    let mut levels = vec![first];
    let [mut width, mut height] = size.map(|side| side as usize);
    while width > 1 || height > 1 {
        let texels = levels[levels.len() - 1].as_chunks::<4>().0;
        let columns = footprints(width);
        let rows = footprints(height);
        let mut level = Vec::with_capacity(columns.len() * rows.len());
        let mut sums = vec![Vec4::ZERO; width];
        for row in &rows {
            sums.fill(Vec4::ZERO);
            for (source, &weight) in texels[row.first * width..].chunks(width).zip(row.weights()) {
                for (sum, &texel) in sums.iter_mut().zip(source) {
                    *sum += read(texel) * weight;
                }
            }
            level.extend(columns.iter().map(|column| write(column.mean_of(&sums))));
        }
        levels.push(level.into_flattened());
        width = columns.len();
        height = rows.len();
    }
    levels
}

/// Lists the texels that one texel of the next level covers, along one axis.
struct Footprint {
    first: usize,
    count: usize,
    weights: [f32; 3],
}

impl Footprint {
    fn weights(&self) -> &[f32] {
        &self.weights[..self.count]
    }

    fn mean_of(&self, row: &[Vec4]) -> Vec4 {
        row[self.first..].iter().zip(self.weights()).map(|(&texel, &weight)| texel * weight).sum()
    }
}

/// An odd side is halved with rounding down, so each new texel covers a little more than two old ones.
fn footprints(side: usize) -> Vec<Footprint> {
    let half = side / 2;
    let footprint = |index: usize| {
        let (count, weights) = match side {
            1 => (1, [1.0, 0.0, 0.0]),
            _ if side.is_multiple_of(2) => (2, [0.5, 0.5, 0.0]),
            _ => (3, [half - index, half, index + 1].map(|share| share as f32 / side as f32)),
        };
        Footprint { first: 2 * index, count, weights }
    };
    (0..half.max(1)).map(footprint).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_of_an_odd_size_has_the_mean_of_the_image() {
        let texels = (0..7 * 5).flat_map(|index| [(index * index) as f32; 4]).collect();
        let levels = chain(texels, [7, 5], Vec4::from, Vec4::into);
        assert_eq!(levels.iter().map(|level| level.len() / 4).collect::<Vec<_>>(), [35, 6, 1]);
        for level in levels {
            let mean = level.iter().sum::<f32>() / level.len() as f32;
            assert!((mean - 391.0).abs() < 0.01, "{mean}");
        }
    }
}
