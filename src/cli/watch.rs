//! `shaderlive render --watch`: the live loop with a file in place of the window.

use std::path::Path;
use std::sync::{Arc, mpsc};

use anyhow::Result;

use super::Reported;
use super::options::Start;
use crate::app::{Interrupt, terminal};
use crate::diagnostic::{self, Diagnostic};
use crate::export::{Exporter, Job, Script, Settings};
use crate::live::Session;

pub fn run(file: &Path, start: &Start, settings: &Settings) -> Result<()> {
    let mut parameter_store = start.effect_options().fixed_values(file)?;
    let gpu = start.device_options().open_headless()?;
    parameter_store.options.size = settings.drawn_size();
    let (wake, woken) = mpsc::channel();
    let mut session = Session::open(&gpu, file, parameter_store, None, move || _ = wake.send(()))?;
    let (mut exporter, interrupt) = (Exporter::new(gpu.clone()), Interrupt::install()?);
    let (mut known, mut drawn) = (Vec::new(), None);
    diagnostic::say(format_args!("watching {}; press Ctrl+C to stop", file.display()));
    for () in woken {
        session.update();
        terminal::print_new_problems(&mut known, session.problems());
        let (Some(program), values) = (session.program(), session.parameter_store().values()) else { continue };
        if drawn.as_ref().is_some_and(|(last, last_values)| Arc::ptr_eq(last, program) && last_values == values) {
            continue;
        }
        // One picture is worth having early. Many are not worth drawing twice.
        if !program.is_exact() && !settings.output.is_still() {
            continue;
        }
        let job = Job::new(&gpu, Script::new(program.clone(), values.clone()), settings);
        let written = job.and_then(|job| super::render::export(&mut exporter, &job, &interrupt));
        match (written, drawn.replace((program.clone(), values.clone()))) {
            (Err(error), _) if error.is::<Reported>() => return Err(error),
            // It would fail the same way at every save.
            (Err(error), None) if !is_in_the_text(&error) => return Err(error),
            (Err(error), _) => _ = super::report(&error),
            (Ok(()), _) => {
                if let Some(reload) = session.frame_finished() {
                    diagnostic::say(format_args!("wrote {} in {reload}", settings.output.path.display()));
                }
            }
        }
    }
    Ok(())
}

/// Such as an endless loop, which a save can mend.
fn is_in_the_text(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Diagnostic>().is_some_and(|problem| !problem.place().file.text.is_empty())
}
