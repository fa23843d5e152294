//! This module defines what the decoders of videos and of animated images have in common.

use std::sync::Arc;

/// Holds a frame's RGBA bytes. A frame that repeats its picture shares them, so it need not be uploaded again.
pub type FrameBytes = Arc<Vec<u8>>;

/// Gives a clip's frames. It is quickest when they are asked for in order.
pub trait FrameSource {
    fn frame(&mut self, number: u64) -> Result<FrameBytes, String>;

    /// Describes the damage that had to be passed over to reach the last frame, if there was any.
    fn damage(&self) -> Option<String> {
        None
    }
}
