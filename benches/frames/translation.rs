//! This module times the translation of 1,000 lines of another tool's shader, which every save of it waits for.

use std::time::Instant;

use anyhow::{Result, bail};
use shaderlive::internals::diagnostic::File;
use shaderlive::internals::source::Source;

use crate::common::{median_of, milliseconds_since};
use crate::samples::dialects::{PASS, SURFACE, isf, unity};

const LINES: usize = 1000;
const RUNS: usize = 51;

/// Each case has its title, its file's name, and what writes its text.
type Case = (&'static str, &'static str, fn() -> String);

const CASES: &[Case] = &[
    ("ISF, one pass", "a.fs", || isf(LINES, 1)),
    ("ISF, four passes", "a.fs", || isf(LINES, 4)),
    ("Unity, vertex and fragment", "a.shader", || unity(LINES, PASS)),
    ("Unity, surface", "a.shader", || unity(LINES, SURFACE)),
];

pub fn table() -> Result<()> {
    println!("\n| shader | lines | telling its dialect and translating |\n|---|---:|---:|");
    for (title, name, write) in CASES {
        let text = write();
        let took = median_of(RUNS, |_| {
            let file = File::new(name, text.as_str());
            let started = Instant::now();
            let source = Source::join(file);
            let took = milliseconds_since(started);
            if let Some(problem) = source.problems.first() {
                bail!("{problem}");
            }
            Ok(took)
        })?;
        println!("| {title} | {} | {took:.1} |", text.lines().count());
    }
    Ok(())
}
