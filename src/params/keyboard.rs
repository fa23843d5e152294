//! The `keyboard` texture.

/// Three rows, indexed by the key codes that browsers use: held, just pressed, and toggled.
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
            (*pressed, *toggled) = (255, !*toggled);
        }
        *held = if down { 255 } else { 0 };
    }

    pub fn release_all(&mut self) {
        self.0[0] = [0; 256];
    }

    /// Call it once a frame has seen the presses.
    pub fn end_frame(&mut self) {
        self.0[1] = [0; 256];
    }
}
