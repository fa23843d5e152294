//! This module finds the folders where shaderlive keeps things for the user.

use std::path::PathBuf;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

fn base() -> Result<impl BaseStrategy> {
    etcetera::choose_base_strategy().context("cannot find your home folder")
}

/// Returns the folder that holds the user's copy of the examples.
pub fn data() -> Result<PathBuf> {
    Ok(base()?.data_dir().join("shaderlive"))
}

/// Returns the folder for files that shaderlive can make again.
pub fn cache() -> Result<PathBuf> {
    Ok(base()?.cache_dir().join("shaderlive"))
}

/// Returns the folder that holds unsaved tweaks and text.
pub fn state() -> Result<PathBuf> {
    base()?.state_dir().map_or_else(|| Ok(data()?.join("state")), |state| Ok(state.join("shaderlive")))
}
