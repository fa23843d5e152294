//! The picked pixel's values, as rows under the lines that computed them.

use std::collections::BTreeMap;
use std::ops::Range;

use egui::{Color32, FontId, Pos2, Rect, Sense, Ui, vec2};

use crate::compile::{Focus, Goal, Role, Trace};
use crate::effect::Scalar;
use crate::files::Document;
use crate::render::Subject;
use crate::ui::inspect::{Inspect, spell};
use crate::ui::theme;

/// A site, with one of its parts or, for its count of rounds or calls, none.
type Chip = (usize, Option<usize>);

#[derive(Default)]
pub struct Notes {
    /// By line, from 0.
    rows: BTreeMap<usize, Vec<Vec<Chip>>>,
    /// For each line that holds a statement, whether any ran.
    ran: BTreeMap<usize, bool>,
    pub nan_line: Option<usize>,
    /// The events of the round that the user stepped to.
    window: Option<Range<usize>>,
}

impl Notes {
    /// `columns` is how many characters a row has room for.
    pub fn new(document: &Document, inspect: &Inspect, columns: usize) -> Self {
        let mut notes = Self::default();
        let Some(trace) = inspect.trace().filter(|trace| !trace.events.is_empty()) else { return notes };
        let own = || trace.sites.iter().enumerate().filter(|(_, site)| site.place.file.path == document.path);
        // Values belong to the text that ran.
        if own().next().is_none_or(|(_, site)| site.place.file.text != document.text()) {
            return notes;
        }
        notes.window = inspect.focus.and_then(|focus| trace.window(focus));
        notes.nan_line =
            trace.first_nan().filter(|site| site.place.file.path == document.path).map(|site| site.place.line() - 1);
        let stepped = inspect.focus.and_then(|focus| {
            let start = trace.sites.get(focus.site)?.place.range.start;
            own()
                .find(|(_, site)| site.role == Role::Leave && site.place.range.start == start)
                .map(|(_, site)| site.place.range.clone())
        });
        let mut widths = BTreeMap::new();
        for (index, site) in own() {
            let (line, times) = (site.place.line() - 1, trace.times(index));
            let is_stepped = site.role != Role::Leave
                && stepped.as_ref().is_some_and(|range| range.contains(&site.place.range.start));
            *notes.ran.entry(line).or_default() |=
                times > 0 && !(is_stepped && notes.in_window(trace, index, 0).is_none());
            let counts =
                site.role == Role::Round || site.role == Role::Argument && times > 1 && !notes.rows.contains_key(&line);
            let chips =
                counts.then_some((None, 22)).into_iter().chain(site.parts.iter().enumerate().map(|(index, part)| {
                    (Some(index), site.name.len().min(30) + part.suffix.len() + 3 + 8 * part.shape.rows)
                }));
            for (part, width) in chips.filter(|_| times > 0) {
                let (rows, used) = (notes.rows.entry(line).or_default(), widths.entry(line).or_insert(columns));
                if *used + width > columns {
                    rows.push(Vec::new());
                    *used = 0;
                }
                *used += width;
                rows.last_mut().into_iter().for_each(|row| row.push((index, part)));
            }
        }
        notes
    }

    fn in_window(&self, trace: &Trace, site: usize, part: usize) -> Option<usize> {
        let window = self.window.as_ref()?;
        trace.history(site, part).map(|(index, _)| index).rfind(|index| window.contains(index))
    }

    pub fn is_dimmed(&self, line: usize) -> bool {
        self.ran.get(&line) == Some(&false)
    }

    /// The rows of text and of values above a line.
    pub fn row_of(&self, line: usize) -> usize {
        line + self.rows.range(..line).map(|(_, rows)| rows.len()).sum::<usize>()
    }

    /// The line that a row shows, or shows the values of.
    pub fn line_of(&self, mut row: usize) -> usize {
        for (&line, rows) in &self.rows {
            if row <= line + rows.len() {
                return row.min(line);
            }
            row -= rows.len();
        }
        row
    }

    /// `start` is the left end of the first row under the line.
    pub fn show(&self, ui: &Ui, line: usize, start: Pos2, height: f32, inspect: &mut Inspect) {
        for (row, chips) in self.rows.get(&line).into_iter().flatten().enumerate() {
            let mut pen = Pen { ui, at: start + vec2(0.0, row as f32 * height), height };
            for &(site, part) in chips {
                match part {
                    Some(part) => self.value(&mut pen, site, part, self.is_dimmed(line), inspect),
                    None => stepper(&mut pen, site, inspect),
                }
            }
        }
    }

    fn value(&self, pen: &mut Pen, index: usize, part: usize, is_dimmed: bool, inspect: &mut Inspect) {
        let Some(trace) = inspect.trace().filter(|_| !is_dimmed) else { return };
        let Some(event) =
            self.in_window(trace, index, part).or(trace.history(index, part).next_back().map(|(at, _)| at))
        else {
            return;
        };
        let (site, numbers) = (&trace.sites[index], trace.numbers(&trace.events[event]));
        let spelled =
            if site.parts[part].shape.scalar == Scalar::Bool { |it: f64| (it != 0.0).to_string() } else { spell };
        let (variable, list) =
            (site.variable(part), numbers.iter().map(|&it| spelled(it)).collect::<Vec<_>>().join(", "));
        let text = format!("{} = {list}", theme::head(&variable.name, 40));
        let goal = Goal::Paint(variable);
        let is_shown = inspect.inspection.request.subject == Subject::Painting
            && inspect.inspection.painting.as_ref() == Some(&goal);
        let color = if numbers.iter().all(|it| it.is_finite()) { theme::ACCENT } else { theme::ERROR };
        let exact = numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(", ");
        if pen
            .chip((index, part, 0), &text, color, is_shown)
            .on_hover_text(format!("{exact}\nClick to show it as the picture"))
            .clicked()
        {
            inspect.paint((!is_shown).then_some(goal));
        }
    }
}

fn stepper(pen: &mut Pen, site: usize, inspect: &mut Inspect) {
    let Some(trace) = inspect.trace() else { return };
    let (times, logged, noun) = (
        trace.times(site),
        trace.history(site, 0).count(),
        if trace.sites[site].role == Role::Round { "round" } else { "call" },
    );
    let current = inspect.focus.filter(|focus| focus.site == site && focus.time < logged).map(|focus| focus.time);
    let text = current.map_or_else(
        || format!("{times} {noun}{}", if times == 1 { "" } else { "s" }),
        |time| format!("{noun} {} of {times}", time + 1),
    );
    let mut chip = |slot, text: &str, is_on, hint: &str| {
        pen.chip((site, 0, slot), text, theme::CHANGED, is_on).on_hover_text(hint).clicked()
    };
    let back = chip(1, "<", false, &format!("The {noun} before"))
        .then(|| Some(current.map_or(logged, |time| time.max(1)) - 1));
    let on = chip(2, ">", false, &format!("The next {noun}"))
        .then(|| Some(current.map_or(0, |time| (time + 1).min(logged - 1))));
    let all = chip(3, &text, current.is_some(), "Show each value as it last was").then_some(None);
    if let Some(time) = back.or(on).or(all) {
        inspect.focus = time.map(|time| Focus { site, time });
    }
}

struct Pen<'a> {
    ui: &'a Ui,
    at: Pos2,
    height: f32,
}

impl Pen<'_> {
    fn chip(&mut self, key: (usize, usize, u8), text: &str, color: Color32, is_on: bool) -> egui::Response {
        let galley = self.ui.painter().layout_no_wrap(
            text.into(),
            FontId::monospace(11.5),
            if is_on { Color32::WHITE } else { color },
        );
        let rect = Rect::from_min_size(self.at, vec2(galley.size().x + 8.0, self.height - 2.0));
        let response = self
            .ui
            .interact(rect, egui::Id::unique(("value", key)), Sense::CLICK)
            .on_hover_cursor(egui::CursorIcon::PointingHand);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, text));
        let tint = if is_on {
            0.6
        } else if response.hovered() {
            0.3
        } else {
            0.14
        };
        self.ui.painter().rect_filled(rect, 3, theme::WELL.lerp_to_gamma(color, tint));
        self.ui.painter().galley(rect.center() - galley.size() / 2.0, galley, color);
        self.at.x = rect.right() + 4.0;
        response
    }
}
