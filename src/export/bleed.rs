//! This module gives transparent texels the colour of the nearest visible ones, so that an engine's filtering and
//! mipmaps draw no dark fringe around a sprite.

/// `texels` are rows of `width`, each with red, green, blue and straight alpha. A channel is a big-endian number of
/// `BYTES` bytes. Alpha stays as it is.
pub fn bleed<const BYTES: usize>(texels: &mut [[[u8; BYTES]; 4]], width: usize) {
    let height = texels.len() / width;
    let neighbours = move |index: usize| {
        let around = |at: usize, end: usize| at.saturating_sub(1)..(at + 2).min(end);
        around(index / width, height).flat_map(move |y| around(index % width, width).map(move |x| y * width + x))
    };
    let mut has_color: Vec<bool> = texels.iter().map(|[.., alpha]| *alpha != [0; BYTES]).collect();
    let mut is_reached = has_color.clone();
    // Each ring is one texel further from what is visible than the last, and takes its colours from that one.
    let mut ring: Vec<usize> = (0..texels.len()).filter(|&index| has_color[index]).collect();
    while !ring.is_empty() {
        let around = ring.iter().flat_map(|&index| neighbours(index));
        ring = around.filter(|&index| !std::mem::replace(&mut is_reached[index], true)).collect();
        for &index in &ring {
            let mut sums = [0; 3];
            let mut total = 0;
            for source in neighbours(index).filter(|&source| has_color[source]) {
                let [color @ .., alpha] = texels[source].map(from_bytes);
                // The colour of a faint texel is the least exact.
                let weight = alpha.max(1);
                for (sum, channel) in sums.iter_mut().zip(color) {
                    *sum += weight * channel;
                }
                total += weight;
            }
            texels[index][..3].copy_from_slice(&sums.map(|sum| to_bytes((sum + total / 2) / total)));
        }
        for &index in &ring {
            has_color[index] = true;
        }
    }
}

fn from_bytes<const BYTES: usize>(bytes: [u8; BYTES]) -> u64 {
    bytes.into_iter().fold(0, |number, byte| number << 8 | u64::from(byte))
}

fn to_bytes<const BYTES: usize>(number: u64) -> [u8; BYTES] {
    std::array::from_fn(|index| (number >> (8 * (BYTES - 1 - index))) as u8)
}
