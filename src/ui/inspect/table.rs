//! A storage buffer as a table: a row for each element, a column for each member.

use egui::{Context, RichText};
use naga::TypeInner;

use super::{Inspect, spell};
use crate::effect::{Effect, Kind, Part, parts_of};
use crate::params::Values;
use crate::ui::number;
use crate::ui::theme::{self, muted, named};

const ROWS: usize = 12;

pub fn show(ctx: &Context, effect: &Effect, values: &Values, inspect: &mut Inspect) {
    let Some((id, first_byte)) = &mut inspect.inspection.request.table else { return };
    let Some((layer, resource)) = effect.buffers().find(|(_, resource)| resource.id == *id) else { return };
    let (Kind::Storage(storage), module) = (&resource.kind, &layer.module) else { return };
    // Its own array, or the one that ends its struct, or else all of it as one row.
    let (start, last) = match &resource.ty {
        TypeInner::Struct { members, .. } => {
            members.last().map_or((0, &resource.ty), |it| (it.offset as usize, &module.types[it.ty].inner))
        }
        other => (0, other),
    };
    let bytes = values.bytes_of(storage) as usize;
    let (start, stride, columns) = match *last {
        TypeInner::Array { base, stride, .. } => (start, stride as usize, parts_of(module, &module.types[base].inner)),
        _ => (0, bytes, parts_of(module, &resource.ty)),
    };
    let (count, mut first_row, mut is_open) =
        ((bytes - start) / stride, (*first_byte as usize).saturating_sub(start) / stride, true);
    let cell = |part: &Part, base: usize| {
        let (read_from, bytes) = inspect.findings.readings.table.as_ref()?;
        let numbers = part.shape.read(bytes.get((base + part.offset).checked_sub(*read_from as usize)?..)?)?;
        Some(RichText::new(numbers.into_iter().map(spell).collect::<Vec<_>>().join(", ")).monospace())
    };
    let window = egui::Window::new(resource.name.text())
        .id(egui::Id::unique("table"))
        .open(&mut is_open)
        .collapsible(false)
        .default_pos([16.0, 16.0]);
    window.frame(theme::card(theme::LINE)).resizable(false).show(ctx, |ui| {
        for part in parts_of(module, &resource.ty).iter().filter(|part| part.offset < start) {
            cell(part, 0)
                .into_iter()
                .for_each(|text| _ = ui.horizontal(|ui| (ui.label(muted(&part.suffix[1..])), ui.label(text))));
        }
        ui.horizontal(|ui| {
            ui.label(muted(format!("{count} rows, from")));
            named(ui.add(number::drag(ui.ctx(), &mut first_row).range(0..=count.saturating_sub(1))), "First row");
        });
        egui::Grid::new("rows").striped(true).spacing([16.0, 0.0]).min_row_height(18.0).show(ui, |ui| {
            ui.label("");
            for part in &columns {
                ui.label(muted(format!("{} {}", part.suffix.trim_start_matches('.'), part.shape)));
            }
            for row in first_row..count.min(first_row + ROWS) {
                ui.end_row();
                ui.label(muted(row.to_string()));
                columns.iter().for_each(|part| _ = ui.label(cell(part, start + row * stride).unwrap_or_default()));
            }
        });
        if ui.ui_contains_pointer() {
            first_row = first_row
                .saturating_add_signed(-(ui.input(|input| input.smooth_scroll_delta.y) / 6.0) as isize)
                .min(count.saturating_sub(1));
        }
    });
    // From the very start while that is in reach, for the members before the array.
    *first_byte = if first_row == 0 { 0 } else { (start + first_row * stride) as u64 & !3 };
    inspect.inspection.request.table.take_if(|_| !is_open);
}
