//! This module runs an export with its progress on show: as a bar in a terminal, or as an occasional line in a log.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::failure::Reported;
use crate::app::Interrupt;
use crate::diagnostic;
use crate::export::{Cancelled, ExportJob, Exporter, Progress};

/// A job that is shorter than this shows no bar.
const BAR_AFTER: Duration = Duration::from_millis(500);
const LINE_EVERY: Duration = Duration::from_secs(10);

/// Runs `job` with its progress on show, until it ends or the user presses Ctrl+C.
pub fn export(exporter: &mut Exporter, job: &ExportJob, interrupt: &Interrupt) -> Result<()> {
    // One picture has nothing to clean up, and may take long to draw.
    interrupt.defer(!job.output.is_still());
    let outcome = exporter.run(job, &interrupt.asked, &mut display());
    interrupt.defer(false);
    if outcome.as_ref().is_err_and(anyhow::Error::is::<Cancelled>) {
        let left =
            if job.output.is_sequence() { "the pictures that were written are whole" } else { "nothing was written" };
        diagnostic::say(format_args!("cancelled; {left}"));
        return Err(Reported::Interrupted.into());
    }
    // The signal came too late to stop this job, but `--watch` must still end.
    ensure!(!interrupt.asked.load(Ordering::Relaxed), Reported::Interrupted);
    outcome
}

/// Dropping the returned function clears the bar.
fn display() -> impl FnMut(Progress) {
    let style = ProgressStyle::with_template("{bar:30} {wide_msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let mut since = Instant::now();
    move |progress| {
        if bar.is_hidden() && since.elapsed() > LINE_EVERY {
            diagnostic::say(progress);
            since = Instant::now();
        } else if since.elapsed() > BAR_AFTER {
            bar.set_message(progress.to_string());
            bar.update(|state| {
                state.set_len(progress.total);
                state.set_pos(progress.done);
            });
        }
    }
}
