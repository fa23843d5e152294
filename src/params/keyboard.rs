//! Keeps the texels of the `keyboard` texture.

/// The three rows say which keys are held, just pressed, and toggled. They are indexed by the codes that browsers use.
#[derive(Clone, Debug, PartialEq)]
pub struct Keyboard(pub [[u8; 256]; 3]);

impl Default for Keyboard {
    fn default() -> Self {
        Self([[0; 256]; 3])
    }
}

impl Keyboard {
    pub fn set(&mut self, code: u8, down: bool) {
        let [held, pressed, toggled] = self.0.each_mut().map(|row| &mut row[usize::from(code)]);
        if down && *held == 0 {
            *pressed = 255;
            *toggled = !*toggled;
        }
        *held = if down { 255 } else { 0 };
    }

    pub fn release_all(&mut self) {
        self.0[0] = [0; 256];
    }

    /// Makes the presses that `earlier` held new again, since the frame that saw them was dropped.
    pub fn take_back_presses(&mut self, earlier: &Self) {
        self.0[1].iter_mut().zip(earlier.0[1]).for_each(|(pressed, earlier)| *pressed |= earlier);
    }

    /// Call it once a frame has seen the presses.
    pub fn end_frame(&mut self) {
        self.0[1] = [0; 256];
    }
}
