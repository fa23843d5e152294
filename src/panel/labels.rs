//! This module decides where a row's label goes, so that a long name stays readable.

use std::collections::HashMap;

use egui::{TextStyle, Ui};

use super::groups::Item;
use super::style::text_scale;
use crate::effect::{Effect, Widget};

/// In a list that is narrower than this, each label stands above its control and not beside it.
const NARROWEST_FOR_COLUMNS: f32 = 240.0;
/// The labels' column takes at least the first of these shares of the width, and grows to the second for long names.
const COLUMN_SHARES: [f32; 2] = [0.36, 0.44];
/// This many of the first labels decide the column's width.
const MOST_MEASURED: usize = 200;
/// A label has this much room after it.
pub const LABEL_GAP: f32 = 4.0;

#[derive(Clone, Copy, PartialEq)]
pub enum LabelPlace {
    /// The control starts this far from the list's left edge.
    Beside(f32),
    /// The label has this many lines, and the control has the whole width below them.
    Above(usize),
}

/// The widths are kept between frames, since rows that are out of sight need them too.
#[derive(Default)]
pub struct LabelLayout {
    widths: HashMap<Item, f32>,
    list_width: f32,
    /// A narrow list has no column.
    column: Option<f32>,
}

impl LabelLayout {
    /// Call it in each frame. `start` is how far from the left edge a label starts.
    pub fn fit_column(&mut self, ui: &Ui, effect: &Effect, items: &[Item], start: f32) {
        self.list_width = ui.available_width();
        let [least, greatest] = COLUMN_SHARES.map(|share| share * self.list_width);
        let needed = items.iter().take(MOST_MEASURED).map(|&item| start + self.width_of(ui, effect, item) + LABEL_GAP);
        let column = needed.filter(|&needed| needed <= greatest).fold(least, f32::max).ceil();
        self.column = (self.list_width >= NARROWEST_FOR_COLUMNS * text_scale(ui)).then_some(column);
    }

    /// On a line of its own, a label starts at `start` and leaves `end` free for a button.
    pub fn place_of(&mut self, ui: &Ui, effect: &Effect, item: Item, start: f32, end: f32) -> LabelPlace {
        let right = start + self.width_of(ui, effect, item) + LABEL_GAP;
        let is_ramp =
            matches!(item, Item::Parameter(index) if matches!(effect.parameters[index].widget, Widget::Ramp(_)));
        match self.column {
            Some(column) if right <= column && !is_ramp => LabelPlace::Beside(column),
            _ if right <= self.list_width - end => LabelPlace::Above(1),
            _ => LabelPlace::Above(2),
        }
    }

    fn width_of(&mut self, ui: &Ui, effect: &Effect, item: Item) -> f32 {
        *self.widths.entry(item).or_insert_with(|| {
            let title = match item {
                Item::Parameter(index) => effect.parameters[index].title(),
                Item::Slot(index) => &effect.slots[index].label,
            };
            let font = TextStyle::Body.resolve(ui.style());
            // One more point allows for kerning and rounding.
            1.0 + ui.fonts_mut(|fonts| title.chars().map(|letter| fonts.glyph_width(&font, letter)).sum::<f32>())
        })
    }
}
