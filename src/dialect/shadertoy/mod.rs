//! This module translates for Shadertoy: exported JSON, a folder of tabs, or files wired together by the editor
//! extension's directives.

mod export;
mod local;
mod pass;

use super::c_like;
use super::files::SourceFiles;
use super::output::WgslOutput;
use crate::diagnostic::Diagnostic;
pub use local::{is_side_tab, main_tab};

pub fn translate(files: &mut SourceFiles, output: &mut WgslOutput) -> Result<(), Diagnostic> {
    let is_json = files.root.text.trim_start().starts_with(['{', '[']);
    let passes = if is_json { export::passes(files, output)? } else { local::passes(files)? };
    let warnings = c_like::translate(passes, &files.start(), output)?;
    files.warnings.extend(warnings);
    Ok(())
}
