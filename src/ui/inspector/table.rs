//! This module shows a storage buffer as a table, with a row for each element and a column for each member.

use egui::{Context, RichText, Ui};
use naga::{Module, TypeInner};

use super::state::{InspectorState, format_value};
use crate::effect::{Effect, ResourceKind, ValuePart, parts_of};
use crate::panel::number;
use crate::panel::style::{muted, named};
use crate::params::Values;
use crate::ui::theme;

const VISIBLE_ROWS: usize = 12;

/// This says where the rows of a buffer lie, in bytes.
struct TableLayout {
    start: usize,
    stride: usize,
    row_count: usize,
    columns: Vec<ValuePart>,
    /// These members of a struct come before its array.
    leading: Vec<ValuePart>,
}

impl TableLayout {
    /// The rows are the buffer's own array, or the one that ends its struct. Any other buffer is a single row.
    fn of(module: &Module, ty: &TypeInner, bytes: usize) -> Self {
        let last_member = match ty {
            TypeInner::Struct { members, .. } => members.last(),
            _ => None,
        };
        let TypeInner::Array { base, stride, .. } = *last_member.map_or(ty, |member| &module.types[member.ty].inner)
        else {
            return Self { start: 0, stride: bytes, row_count: 1, columns: parts_of(module, ty), leading: Vec::new() };
        };
        let start = last_member.map_or(0, |member| member.offset as usize);
        let stride = stride as usize;
        Self {
            start,
            stride,
            row_count: (bytes - start) / stride,
            columns: parts_of(module, &module.types[base].inner),
            leading: parts_of(module, ty).into_iter().filter(|part| part.offset < start).collect(),
        }
    }

    /// `cell` spells a part of the element that starts at a given byte, if that has been read back.
    fn show(&self, ui: &mut Ui, first_row: &mut usize, cell: impl Fn(&ValuePart, usize) -> Option<RichText>) {
        let last_row = self.row_count.saturating_sub(1);
        for part in &self.leading {
            if let Some(text) = cell(part, 0) {
                ui.horizontal(|ui| {
                    ui.label(muted(&part.suffix[1..]));
                    ui.label(text);
                });
            }
        }
        ui.horizontal(|ui| {
            ui.label(muted(format!("{} rows, from", self.row_count)));
            named(ui.add(number::drag(ui.ctx(), first_row).range(0..=last_row)), "First row");
        });
        egui::Grid::new("rows").striped(true).spacing([16.0, 0.0]).min_row_height(18.0).show(ui, |ui| {
            ui.label("");
            for part in &self.columns {
                ui.label(muted(format!("{} {}", part.suffix.trim_start_matches('.'), part.shape)));
            }
            for row in *first_row..self.row_count.min(*first_row + VISIBLE_ROWS) {
                ui.end_row();
                ui.label(muted(row.to_string()));
                for part in &self.columns {
                    ui.label(cell(part, self.start + row * self.stride).unwrap_or_default());
                }
            }
        });
        if ui.ui_contains_pointer() {
            let scrolled_rows = -(ui.input(|input| input.smooth_scroll_delta.y) / 6.0) as isize;
            *first_row = first_row.saturating_add_signed(scrolled_rows).min(last_row);
        }
    }
}

pub fn show(ctx: &Context, effect: &Effect, values: &Values, state: &mut InspectorState) {
    let Some((id, first_byte)) = &mut state.inspection.request.table else { return };
    let Some((layer, resource)) = effect.buffers().find(|(_, resource)| resource.id == *id) else { return };
    let ResourceKind::Storage(storage) = &resource.kind else { return };
    let layout = TableLayout::of(&layer.module, &resource.ty, values.bytes_of(storage) as usize);
    let cell = |part: &ValuePart, element_start: usize| {
        let (read_from, bytes) = state.findings.readings.table.as_ref()?;
        let offset = (element_start + part.offset).checked_sub(*read_from as usize)?;
        let numbers = part.shape.read(bytes.get(offset..)?)?;
        Some(RichText::new(numbers.into_iter().map(format_value).collect::<Vec<_>>().join(", ")).monospace())
    };
    let mut first_row = (*first_byte as usize).saturating_sub(layout.start) / layout.stride;
    let mut is_open = true;
    egui::Window::new(resource.name.text())
        .id(egui::Id::unique("table"))
        .open(&mut is_open)
        .collapsible(false)
        .default_pos([16.0, 16.0])
        .frame(theme::card(theme::LINE))
        .resizable(false)
        .show(ctx, |ui| layout.show(ui, &mut first_row, cell));
    // At the first row, the read starts at byte 0, so that it includes the members before the array.
    *first_byte = if first_row == 0 { 0 } else { (layout.start + first_row * layout.stride) as u64 & !3 };
    if !is_open {
        state.inspection.request.table = None;
    }
}
