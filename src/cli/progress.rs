//! An export's progress on the terminal: a bar, or where that is a log, a line now and then.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::diagnostic;
use crate::export::Progress;

/// A job that is over by then shows none.
const BAR_AFTER: Duration = Duration::from_millis(500);
const LINE_EVERY: Duration = Duration::from_secs(10);

/// Dropping it clears the bar.
pub fn display() -> impl FnMut(Progress) {
    let style = ProgressStyle::with_template("{bar:30} {wide_msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
    let (bar, mut since) =
        (ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear), Instant::now());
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
