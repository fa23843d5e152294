//! This module lets a value that is slow to drop be dropped on another thread.

use std::ops::{Deref, DerefMut};

/// This holds a value that its owner's `drop` may take out, to hand it to another thread.
pub struct DeferredDrop<T>(Option<T>);

impl<T> DeferredDrop<T> {
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }

    /// Only the owner's `drop` may call this, since the value cannot be reached afterwards.
    pub fn take(&mut self) -> Option<T> {
        self.0.take()
    }
}

impl<T> Deref for DeferredDrop<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("it is taken only when its owner is dropped")
    }
}

impl<T> DerefMut for DeferredDrop<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("it is taken only when its owner is dropped")
    }
}
