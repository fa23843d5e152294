//! Describes the pointer as shaders see it.

/// The pointer, in pixels of the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mouse {
    /// There is no position until the pointer has been over the picture.
    pub position: Option<[f64; 2]>,
    /// The left button last went down here.
    pub press: Option<[f64; 2]>,
    pub down: bool,
    pub drag: Drag,
}

/// The pointer's drags, for shaders from tools that follow it only while a button is held.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Drag {
    /// The first point is where the last drag started, and the second is where it is or ended.
    pub ends: Option<[[f64; 2]; 2]>,
    /// This is 0 for no button, and 1 to 3 for the left, the middle and the right one.
    pub button: u8,
    /// The wheel has turned this many steps upwards so far.
    pub wheel: f64,
}

impl Mouse {
    /// Makes a pointer that rests at `position`, to which it was dragged.
    pub fn at(position: [f64; 2], down: bool) -> Self {
        let drag = Drag { ends: Some([position; 2]), button: down.into(), wheel: 0.0 };
        Self { position: Some(position), press: down.then_some(position), down, drag }
    }

    /// Returns the same pointer for a picture that is `factor` times as large.
    pub fn scaled(self, factor: f64) -> Self {
        self.mapped(|point| point.map(|at| at * factor))
    }

    /// Returns the same pointer with each of its points converted.
    pub fn mapped(self, convert: impl Fn([f64; 2]) -> [f64; 2] + Copy) -> Self {
        let drag = Drag { ends: self.drag.ends.map(|ends| ends.map(convert)), ..self.drag };
        Self { position: self.position.map(convert), press: self.press.map(convert), drag, ..self }
    }

    /// Returns the position in pixels of `target`, which may differ in size from the `screen`. It starts in the middle.
    pub(super) fn position_in(&self, screen: [f64; 2], target: [f64; 2]) -> [f64; 2] {
        rescale(self.position.unwrap_or(screen.map(|side| side / 2.0)), screen, target)
    }

    /// Returns the position from -1 to 1, with y up.
    pub(super) fn centered_position(&self, screen: [f64; 2], target: [f64; 2]) -> [f64; 2] {
        let [x, y] = self.position_in(screen, target);
        [x / target[0] * 2.0 - 1.0, 1.0 - y / target[1] * 2.0]
    }

    /// Returns the last press in pixels of `target`, negated once the button is up.
    pub(super) fn signed_press(&self, screen: [f64; 2], target: [f64; 2]) -> [f64; 2] {
        let Some(press) = self.press else { return [-1.0; 2] };
        let sign = if self.down { 1.0 } else { -1.0 };
        // A press on the very edge must not read as no press.
        rescale(press, screen, target).map(|at| at.max(1e-3) * sign)
    }
}

/// Converts a point from pixels of the `screen` to pixels of the `target`.
pub(super) fn rescale([x, y]: [f64; 2], screen: [f64; 2], target: [f64; 2]) -> [f64; 2] {
    [x * (target[0] / screen[0]), y * (target[1] / screen[1])]
}
