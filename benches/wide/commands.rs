//! This module times each command, from its start to its exit.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::project::Project;
use crate::{Times, median_time};

/// `{}` differs with each run, since some never overwrite.
const COMMANDS: [(&str, &str); 8] = [
    ("`check`", "check effect.wgsl"),
    ("`check` of the folder", "check ."),
    ("`reflect`", "reflect effect.wgsl"),
    ("`bundle`", "bundle effect.wgsl --preset look1 -o made/bundle.spv"),
    ("`import`", "import toy.glsl -o made/{}"),
    ("`new`", "new made/new{}"),
    ("`render`", "render effect.wgsl --preset look1 --size 64x36 -o made/a.png"),
    ("`render --pick`", "render effect.wgsl --size 64x36 --pick 5,5"),
];

pub fn time(project: &Project, times: &mut Times) -> Result<()> {
    for (name, arguments) in COMMANDS {
        times.insert(name, time_one(&project.folder, arguments)?);
    }
    Ok(())
}

pub fn time_one(folder: &Path, arguments: &str) -> Result<f64> {
    let run = |round: usize| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shaderlive"));
        command.current_dir(folder).args(arguments.replace("{}", &round.to_string()).split(' '));
        let output = command.output()?;
        ensure!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    };
    median_time(3, run).or_else(crate::refused)
}
