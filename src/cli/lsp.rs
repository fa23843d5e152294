//! This module holds `shaderlive lsp`, the language server.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::app::folders;
use crate::link::LinkFolder;
use crate::lsp::{self, ServerOptions};

#[derive(clap::Args)]
pub struct Args {
    /// Another folder to look for includes in. May be repeated
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    include_dir: Vec<PathBuf>,
    /// Talk on standard input and output, as it always does. Some editors pass this
    #[arg(long)]
    stdio: bool,
}

pub fn run(args: Args) -> Result<()> {
    let was_shut_down = lsp::run(ServerOptions {
        include_dirs: args.include_dir,
        library_folder: folders::cache().ok().map(|cache| cache.join("library")),
        link_folder: LinkFolder::of_user(),
    })?;
    ensure!(was_shut_down, "the editor left without shutting the server down");
    Ok(())
}
