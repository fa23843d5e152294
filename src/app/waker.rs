//! This module defines how other threads ask the application for its attention.

use std::sync::Arc;

/// Any thread may call this to have [`App::woken`](super::App::woken) called on the main thread.
pub type Waker = Arc<dyn Fn() + Send + Sync>;
