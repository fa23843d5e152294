//! Defines gradients and curves: their value at a place, their texels, and the way from one to another.
//!
//! A ramp's components are its stops, one after another and in the order of their places, which run from 0 to 1. Two
//! stops at one place make a hard edge.

use std::slice::ChunksExact;

use super::color;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ramp {
    /// A stop is red, green and blue in sRGB times its intensity, then alpha, then its place.
    Gradient,
    /// A stop is a point: its place, then its height.
    Curve,
}

impl Ramp {
    pub const ALL: [Self; 2] = [Self::Gradient, Self::Curve];
    pub const MAX_STOPS: usize = 64;
    /// This is the largest half float, which is what its texture holds.
    pub const LARGEST: f64 = 65_504.0;
    /// Its texture is one row of this many texels.
    pub const WIDTH: u32 = 1024;

    /// Returns the word of its annotation, which is also its key in a preset.
    pub fn word(self) -> &'static str {
        match self {
            Self::Gradient => "gradient",
            Self::Curve => "curve",
        }
    }

    /// Returns what the user calls one of its stops.
    pub fn stop_noun(self) -> &'static str {
        match self {
            Self::Gradient => "stop",
            Self::Curve => "point",
        }
    }

    /// Returns the number of components in one stop.
    pub fn stride(self) -> usize {
        match self {
            Self::Gradient => 5,
            Self::Curve => 2,
        }
    }

    /// Returns which component of a stop is its place.
    pub fn place_index(self) -> usize {
        match self {
            Self::Gradient => 4,
            Self::Curve => 0,
        }
    }

    pub fn place_of(self, stop: &[f64]) -> f64 {
        stop[self.place_index()]
    }

    pub fn stops(self, components: &[f64]) -> ChunksExact<'_, f64> {
        components.chunks_exact(self.stride())
    }

    /// Returns what an annotation without arguments stands for: from black to white, or from 0 to 1.
    pub fn rising(self) -> Vec<f64> {
        match self {
            Self::Gradient => vec![0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0],
            Self::Curve => vec![0.0, 0.0, 1.0, 1.0],
        }
    }

    /// Returns the colour at `place`. A curve's height is in red.
    pub fn at(self, components: &[f64], place: f64) -> [f64; 4] {
        self.color_of(&self.stop_at(components, place))
    }

    /// Returns a stop that lies on the ramp at `place`.
    pub fn stop_at(self, components: &[f64], place: f64) -> Vec<f64> {
        let before = self.stops(components).take_while(|stop| self.place_of(stop) <= place).count();
        self.stop_after(components, before, place)
    }

    /// Returns a stop at `place` on the stretch that has `before` stops before it. The end values hold past the ends.
    fn stop_after(self, components: &[f64], before: usize, place: f64) -> Vec<f64> {
        let stop = |index: usize| self.stops(components).nth(index);
        let mut new = match (before.checked_sub(1).and_then(stop), stop(before)) {
            (Some(left), Some(right)) if self.place_of(left) < self.place_of(right) => {
                let share = (place - self.place_of(left)) / (self.place_of(right) - self.place_of(left));
                match self {
                    Self::Gradient => mix(left, right, share),
                    Self::Curve => vec![place, height(components.as_chunks().0, before - 1, share)],
                }
            }
            (Some(end), _) | (_, Some(end)) => end.to_vec(),
            (None, None) => vec![0.0; self.stride()],
        };
        new[self.place_index()] = place;
        new
    }

    fn color_of(self, stop: &[f64]) -> [f64; 4] {
        match self {
            Self::Gradient => [stop[0], stop[1], stop[2], stop[3]],
            Self::Curve => [stop[1], 0.0, 0.0, 1.0],
        }
    }

    /// Returns its texture. A `linear` shader gets a gradient in linear light.
    ///
    /// A texel holds the value at its centre, but the first and the last hold the end values, so that a sampler that
    /// clamps gives those at 0 and 1.
    pub fn texels(self, components: &[f64], linear: bool) -> impl Iterator<Item = [f32; 4]> {
        (0..Self::WIDTH).map(move |index| {
            let place = match index {
                0 => f64::NEG_INFINITY,
                last if last == Self::WIDTH - 1 => f64::INFINITY,
                _ => (f64::from(index) + 0.5) / f64::from(Self::WIDTH),
            };
            let mut texel = self.at(components, place);
            if linear && self == Self::Gradient {
                let light = color::to_linear(&texel);
                texel.copy_from_slice(&light);
            }
            texel.map(|channel| channel as f32)
        })
    }

    /// Goes `share` of the way, with each stop moving to its counterpart. The ramp with fewer stops first gains some.
    pub fn blend(self, from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
        if from.len() < to.len() {
            mix(&self.with_stops_for(from, to), to, share)
        } else {
            mix(from, &self.with_stops_for(to, from), share)
        }
    }

    /// Returns `few` with a new stop for each of `many` that is not the nearest to one of its own.
    fn with_stops_for(self, few: &[f64], many: &[f64]) -> Vec<f64> {
        let own: Vec<&[f64]> = self.stops(few).collect();
        let wanted: Vec<f64> = self.stops(many).map(|stop| self.place_of(stop)).collect();
        let mut padded = Vec::with_capacity(many.len());
        let mut next = 0;
        for (index, &place) in wanted.iter().enumerate() {
            let least = own[..next].last().map_or(0.0, |stop| self.place_of(stop));
            let greatest = own.get(next).map_or(1.0, |stop| self.place_of(stop));
            // The stops of `few` that come later need counterparts too.
            let mut candidates =
                wanted[index + 1..].iter().take((wanted.len() - index).saturating_sub(own.len() - next));
            let has_nearer = candidates.any(|other| (other - greatest).abs() < (place - greatest).abs());
            match own.get(next) {
                Some(stop) if !has_nearer => {
                    padded.extend_from_slice(stop);
                    next += 1;
                }
                _ => padded.extend(self.stop_after(few, next, place.max(least).min(greatest))),
            }
        }
        padded
    }
}

fn mix(from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
    from.iter().zip(to).map(|(from, to)| from + (to - from) * share).collect()
}

/// This is the straight line between two neighbouring points of a curve.
#[derive(Clone, Copy)]
struct Secant {
    width: f64,
    slope: f64,
}

impl Secant {
    /// There is none past the ends, or across a jump.
    fn after(points: &[[f64; 2]], index: usize) -> Option<Self> {
        let &[left, right] = points.get(index..)?.first_chunk()?;
        let width = right[0] - left[0];
        (width > 0.0).then(|| Self { width, slope: (right[1] - left[1]) / width })
    }

    /// Returns the curve's slope at one end of this secant. `touching` meets it there, and `opposite` at its other end.
    fn tangent(self, touching: Option<Self>, opposite: Option<Self>) -> f64 {
        match (touching, opposite) {
            // The curve is level at each peak and trough, so it cannot overshoot them.
            (Some(other), _) if other.slope * self.slope <= 0.0 => 0.0,
            (Some(other), _) => {
                let own_weight = self.width + 2.0 * other.width;
                let other_weight = other.width + 2.0 * self.width;
                (own_weight + other_weight) / (own_weight / self.slope + other_weight / other.slope)
            }
            // An end follows the parabola through three points, within the slopes that keep the cubic monotone.
            (None, Some(other)) => {
                let slope = self.slope + (self.slope - other.slope) * self.width / (self.width + other.width);
                slope.clamp((3.0 * self.slope).min(0.0), (3.0 * self.slope).max(0.0))
            }
            (None, None) => self.slope,
        }
    }
}

/// Returns the height at `share` of the way from the point `index` to the next, on a monotone cubic (PCHIP).
fn height(points: &[[f64; 2]], index: usize, share: f64) -> f64 {
    let start = points[index][1];
    let Some(secant) = Secant::after(points, index) else { return start };
    let previous = index.checked_sub(1).and_then(|index| Secant::after(points, index));
    let next = Secant::after(points, index + 1);
    let leaving = secant.tangent(previous, next) - secant.slope;
    let arriving = secant.tangent(next, previous) - secant.slope;
    let bend = (1.0 - share) * (leaving * (1.0 - share) - arriving * share);
    start + secant.width * share * (secant.slope + bend)
}
