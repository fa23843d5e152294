//! This module shows the picked pixel's values, as rows of chips under the lines that computed them.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::ops::Range;

use egui::{Color32, CursorIcon, FontId, Id, Pos2, Rect, Response, Sense, Ui, WidgetInfo, vec2};

use crate::files::Document;
use crate::probe::{Focus, ProbeGoal, SiteRole, Trace};
use crate::ui::inspector::{InspectorState, format_part};
use crate::ui::theme;

/// A stepper takes about this many characters of a row.
const STEPPER_COLUMNS: usize = 22;

/// Each chip belongs to a site of the trace, which it names by its index.
#[derive(Clone, Copy)]
enum Chip {
    Value {
        site: usize,
        part: usize,
    },
    /// A stepper counts the iterations of a loop or the calls of a function, and steps through them.
    Stepper {
        site: usize,
    },
}

#[derive(Default)]
struct LineChips {
    rows: Vec<Vec<Chip>>,
    /// The last row is filled with this many characters.
    used_columns: usize,
}

impl LineChips {
    fn push(&mut self, chip: Chip, width: usize, columns: usize) {
        match self.rows.last_mut() {
            Some(row) if self.used_columns + width <= columns => {
                row.push(chip);
                self.used_columns += width;
            }
            _ => {
                self.rows.push(vec![chip]);
                self.used_columns = width;
            }
        }
    }
}

/// Lines are counted from 0 here.
#[derive(Default)]
pub struct ValueRows {
    chips: BTreeMap<usize, LineChips>,
    /// This tells, for each line that holds a statement, whether any of them ran.
    has_run: BTreeMap<usize, bool>,
    pub nan_line: Option<usize>,
    /// These events belong to the iteration that the user has stepped to.
    focused_events: Option<Range<usize>>,
}

impl ValueRows {
    /// A row has room for `columns` characters.
    pub fn new(document: &Document, inspector: &InspectorState, columns: usize) -> Self {
        let mut rows = Self::default();
        let Some(trace) = inspector.trace().filter(|trace| !trace.events.is_empty()) else { return rows };
        let own_sites = || trace.sites.iter().enumerate().filter(|(_, site)| site.place.file.path == document.path);
        // Values belong to the text that ran.
        if own_sites().next().is_none_or(|(_, site)| site.place.file.text != document.text()) {
            return rows;
        }
        rows.focused_events = inspector.focus.and_then(|focus| trace.window(focus));
        rows.nan_line =
            trace.first_nan().filter(|site| site.place.file.path == document.path).map(|site| site.place.line() - 1);
        let focused_loop = inspector.focus.and_then(|focus| {
            let start = trace.sites.get(focus.site)?.place.range.start;
            let (_, exit) =
                own_sites().find(|(_, site)| site.role == SiteRole::Leave && site.place.range.start == start)?;
            Some(exit.place.range.clone())
        });
        for (index, site) in own_sites() {
            let line = site.place.line() - 1;
            let times = trace.times(index);
            let is_in_focused_loop = site.role != SiteRole::Leave
                && focused_loop.as_ref().is_some_and(|range| range.contains(&site.place.range.start));
            let was_skipped = is_in_focused_loop && rows.focused_event(trace, index, 0).is_none();
            *rows.has_run.entry(line).or_default() |= times > 0 && !was_skipped;
            if times == 0 {
                continue;
            }
            let is_first_argument = site.role == SiteRole::Argument && !rows.chips.contains_key(&line);
            if site.role == SiteRole::Round || is_first_argument && times > 1 {
                rows.chips.entry(line).or_default().push(Chip::Stepper { site: index }, STEPPER_COLUMNS, columns);
            }
            for (part_index, part) in site.parts.iter().enumerate() {
                let width = site.name.len().min(30) + part.suffix.len() + 3 + 8 * part.shape.rows;
                rows.chips.entry(line).or_default().push(Chip::Value { site: index, part: part_index }, width, columns);
            }
        }
        rows
    }

    /// Returns the last event of a site's part in the iteration that the user has stepped to.
    fn focused_event(&self, trace: &Trace, site: usize, part: usize) -> Option<usize> {
        let events = self.focused_events.as_ref()?;
        trace.history(site, part).map(|(index, _)| index).rfind(|index| events.contains(index))
    }

    pub fn is_dimmed(&self, line: usize) -> bool {
        self.has_run.get(&line) == Some(&false)
    }

    /// Counts the rows of values above a line.
    pub fn rows_above(&self, line: usize) -> usize {
        self.chips.range(..line).map(|(_, chips)| chips.rows.len()).sum()
    }

    /// Returns the row of text that a row of the view shows, or shows the values of.
    /// `last_row_of` gives a line's last row of text, under which its values are.
    pub fn text_row(&self, mut row: usize, last_row_of: impl Fn(usize) -> usize) -> usize {
        for (&line, chips) in &self.chips {
            let last_row = last_row_of(line);
            if row <= last_row + chips.rows.len() {
                return row.min(last_row);
            }
            row -= chips.rows.len();
        }
        row
    }

    /// `start` is the left end of the first row under the line.
    pub fn show(&self, ui: &Ui, line: usize, start: Pos2, height: f32, inspector: &mut InspectorState) {
        let Some(chips) = self.chips.get(&line) else { return };
        for (index, row) in chips.rows.iter().enumerate() {
            let mut painter = ChipPainter { ui, next: start + vec2(0.0, index as f32 * height), height };
            for &chip in row {
                match chip {
                    Chip::Value { .. } if self.is_dimmed(line) => {}
                    Chip::Value { site, part } => self.show_value(&mut painter, site, part, inspector),
                    Chip::Stepper { site } => show_stepper(&mut painter, site, inspector),
                }
            }
        }
    }

    fn show_value(&self, painter: &mut ChipPainter, site_index: usize, part: usize, inspector: &mut InspectorState) {
        let Some(trace) = inspector.trace() else { return };
        let last_event = trace.history(site_index, part).next_back().map(|(index, _)| index);
        let Some(event) = self.focused_event(trace, site_index, part).or(last_event) else { return };
        let site = &trace.sites[site_index];
        let numbers = trace.numbers(&trace.events[event]);
        let text = format_part(site, part, &numbers);
        let exact = numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(", ");
        let color = if numbers.iter().all(|number| number.is_finite()) { theme::ACCENT } else { theme::ERROR };
        let goal = ProbeGoal::Paint(site.variable(part));
        let is_painted = inspector.painted() == Some(&goal);
        let chip = painter.chip((site_index, part), &text, color, is_painted);
        if chip.on_hover_text(format!("{exact}\nClick to show it as the picture")).clicked() {
            inspector.paint((!is_painted).then_some(goal));
        }
    }
}

fn show_stepper(painter: &mut ChipPainter, site: usize, inspector: &mut InspectorState) {
    let Some(trace) = inspector.trace() else { return };
    let times = trace.times(site);
    let logged = trace.history(site, 0).count();
    let noun = if trace.sites[site].role == SiteRole::Round { "round" } else { "call" };
    let current = inspector.focus.filter(|focus| focus.site == site && focus.time < logged).map(|focus| focus.time);
    let count = match current {
        Some(time) => format!("{noun} {} of {times}", time + 1),
        None => format!("{times} {noun}{}", if times == 1 { "" } else { "s" }),
    };
    let back = painter.chip((site, "back"), "<", theme::CHANGED, false);
    if back.on_hover_text(format!("The {noun} before")).clicked() {
        inspector.focus = Some(Focus { site, time: current.unwrap_or(logged).saturating_sub(1) });
    }
    let forward = painter.chip((site, "forward"), ">", theme::CHANGED, false);
    if forward.on_hover_text(format!("The next {noun}")).clicked() {
        inspector.focus = Some(Focus { site, time: current.map_or(0, |time| (time + 1).min(logged - 1)) });
    }
    let count = painter.chip((site, "count"), &count, theme::CHANGED, current.is_some());
    if count.on_hover_text("Show each value as it last was").clicked() {
        inspector.focus = None;
    }
}

/// This paints chips one after another along a row.
struct ChipPainter<'a> {
    ui: &'a Ui,
    next: Pos2,
    height: f32,
}

impl ChipPainter<'_> {
    fn chip(&mut self, key: impl Hash + std::fmt::Debug, text: &str, color: Color32, is_on: bool) -> Response {
        let painter = self.ui.painter();
        let text_color = if is_on { Color32::WHITE } else { color };
        let galley = painter.layout_no_wrap(text.into(), FontId::monospace(11.5), text_color);
        let rect = Rect::from_min_size(self.next, vec2(galley.size().x + 8.0, self.height - 2.0));
        let response = self.ui.interact(rect, Id::unique(("value", key)), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, text));
        let tint = if is_on {
            0.6
        } else if response.hovered() {
            0.3
        } else {
            0.14
        };
        painter.rect_filled(rect, 3, theme::SUNKEN.lerp_to_gamma(color, tint));
        painter.galley(rect.center() - galley.size() / 2.0, galley, color);
        self.next.x = rect.right() + 4.0;
        response.on_hover_cursor(CursorIcon::PointingHand)
    }
}
