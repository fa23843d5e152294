//! This module holds `shaderlive render --watch`, which follows a [`LiveEffect`] and exports it again at each save.

use std::path::Path;
use std::sync::{Arc, mpsc};

use anyhow::Result;

use super::failure::{Reported, report};
use super::options::StartArgs;
use super::progress;
use crate::api::LiveEffect;
use crate::app::{Interrupt, terminal};
use crate::compile::Program;
use crate::diagnostic::{self, Diagnostic};
use crate::export::{ExportJob, ExportSettings, ExportSource, Exporter};
use crate::params::Values;

/// The file was last exported from these, or failed to be.
struct LastExport {
    program: Arc<Program>,
    values: Values,
    /// If it failed, this is the session's count of retries at the time.
    failed_at_retry: Option<u64>,
}

pub fn run(file: &Path, start: &StartArgs, settings: &ExportSettings) -> Result<()> {
    let mut store = start.effect_options().fixed_values(file)?;
    store.options.size = settings.drawn_size(Default::default());
    let gpu = start.device_options().open_headless()?;
    let (wake, woken) = mpsc::channel();
    let mut effect = LiveEffect::start(&gpu, file, store, None, move || _ = wake.send(()))?;
    let mut exporter = Exporter::new(gpu.clone());
    let interrupt = Interrupt::install()?;
    let mut printed_problems = Vec::new();
    let mut last_export: Option<LastExport> = None;
    diagnostic::say(format_args!("watching {}; press Ctrl+C to stop", file.display()));
    for () in woken {
        effect.update();
        let canvas = effect.parameter_store().canvas();
        let settings = &settings.clone().for_canvas(canvas);
        effect.session_mut().resize(settings.drawn_size(canvas.shape));
        terminal::print_new_problems(&mut printed_problems, effect.diagnostics());
        let Some(program) = effect.session().program() else { continue };
        let values = effect.parameter_store().values();
        let retries = effect.session().retries();
        let is_done = |last: &LastExport| {
            let is_to_retry = last.failed_at_retry.is_some_and(|failed_at| failed_at != retries);
            Arc::ptr_eq(&last.program, program) && last.values == *values && !is_to_retry
        };
        if last_export.as_ref().is_some_and(is_done) {
            continue;
        }
        // One picture is worth having early, from a build that is not exact. Many are not worth drawing twice.
        if !program.is_exact() && !settings.output.is_still() {
            continue;
        }
        let is_first = last_export.is_none();
        let last =
            last_export.insert(LastExport { program: program.clone(), values: values.clone(), failed_at_retry: None });
        let job = ExportJob::new(&gpu, ExportSource::new(program.clone(), values.clone()), settings);
        match job.and_then(|job| progress::export(&mut exporter, &job, &interrupt)) {
            Err(error) if error.is::<Reported>() => return Err(error),
            // The export would fail the same way at every save.
            Err(error) if is_first && !is_in_the_text(&error) => return Err(error),
            Err(error) => {
                last.failed_at_retry = Some(retries);
                report(&error);
            }
            Ok(()) => {
                if let Some(reload) = effect.session_mut().frame_finished() {
                    diagnostic::say(format_args!("wrote {} in {reload}", settings.output.path.display()));
                }
            }
        }
    }
    Ok(())
}

/// Returns whether a save could mend the error, as it can an endless loop.
fn is_in_the_text(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Diagnostic>().is_some_and(|problem| !problem.place().file.text.is_empty())
}
