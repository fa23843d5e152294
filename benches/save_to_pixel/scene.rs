//! This module writes ray-marched scenes of any size, and edits them.
//!
//! Every pixel is marched, but shows that only faintly, under a marker colour. Red carries the edit, and green ticks
//! with time. Blue has stripes that are one pixel wide, which only a picture of the full width can show.

use std::fmt::Write;

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Size {
    Small = 2,
    Modest = 8,
    Medium = 16,
    Large = 100,
    /// A thousand lines
    Huge = 134,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Edit {
    /// One float literal takes a value that it never had
    Number,
    /// So do the literals of every shape
    Numbers,
    /// An expression takes a shape that it never had
    Code,
    /// The file returns to the text that it had two saves before
    Undo,
    /// Ten number edits 40 ms apart, timed from the last
    Burst,
}

pub struct Scene {
    size: Size,
    /// The view is fitted to this many pixels.
    window: [u32; 2],
    seed: u64,
    term: String,
    pub bright: bool,
    history: Vec<String>,
}

impl Scene {
    pub fn new(size: Size, window: [u32; 2]) -> Self {
        let mut scene =
            Self { size, window, seed: fastrand::u64(..1 << 40), term: new_term(), bright: false, history: Vec::new() };
        scene.history.push(scene.with_new_number());
        scene
    }

    pub fn text(&self) -> &str {
        self.history.last().map_or("", String::as_str)
    }

    /// Makes an edit that flips the marker between dim and bright.
    pub fn edit(&mut self, edit: Edit) {
        self.bright = !self.bright;
        match edit {
            Edit::Numbers => self.seed += 1,
            Edit::Code => self.term = new_term(),
            Edit::Number | Edit::Undo | Edit::Burst => {}
        }
        let earlier = self.history.iter().rev().nth(1).filter(|_| edit == Edit::Undo).cloned();
        self.history.push(earlier.unwrap_or_else(|| self.with_new_number()));
    }

    /// Returns the same picture, from a text that no cache holds.
    pub fn with_new_number(&self) -> String {
        let level = if self.bright { 0.9 } else { 0.05 } + 0.01 * fastrand::f64();
        let [width, height] = self.window;
        include_str!("scene.wgsl")
            .replace("MIDDLE", &format!("{}.0, {}.0", width / 2, height / 2))
            .replace("HEIGHT", &format!("{height}.0"))
            .replace("SHAPES\n", &self.distance_field())
            .replace("MARK", &format!("{level:.6} + {}", self.term))
    }

    fn distance_field(&self) -> String {
        let mut random = fastrand::Rng::with_seed(self.seed);
        let mut number = |low: f64, high: f64| format!("{:.3}", low + (high - low) * random.f64());
        let mut shapes = String::new();
        let mut joins = String::new();
        for index in 0..self.size as usize {
            let distance = match index % 3 {
                0 => format!("length(q) - {}", number(0.2, 0.5)),
                1 => format!(
                    "length(max(abs(q) - vec3f({}), vec3f(0.0))) - 0.03",
                    [(); 3].map(|()| number(0.1, 0.4)).join(", ")
                ),
                _ => format!("length(vec2f(length(q.xz) - {}, q.y)) - {}", number(0.3, 0.5), number(0.05, 0.1)),
            };
            let center = [number(-2.0, 2.0), number(0.0, 1.0), number(-2.0, 2.0)].join(", ");
            let rate = number(0.2, 1.0);
            let _ = writeln!(
                shapes,
                "fn shape{index}(p: vec3f) -> f32 {{
    let c: vec3f = p - vec3f({center});
    let a: f32 = globals.time * {rate};
    let q: vec3f = vec3f(c.x * cos(a) - c.y * sin(a), c.x * sin(a) + c.y * cos(a), c.z);
    return {distance};
}}"
            );
            let _ = writeln!(joins, "    d = blend(d, shape{index}(p), 0.15);");
        }
        format!("{shapes}fn field(p: vec3f) -> f32 {{\n    var d: f32 = p.y + 0.5;\n{joins}    return d;\n}}\n")
    }
}

/// Returns a term that is too small to see, whose shape no cache holds.
fn new_term() -> String {
    format!("0.001 * {}", nested_calls("pixel.x"))
}

pub fn nested_calls(innermost: &str) -> String {
    (0..12).fold(innermost.into(), |term, _| format!("{}({term})", ["sin", "cos", "fract"][fastrand::usize(..3)]))
}
