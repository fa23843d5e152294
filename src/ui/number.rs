//! Numbers as fields show them, and steps.

use egui::emath::Numeric;
use egui::{Context, DragValue, Id};

use crate::files::number::advice;

/// Four significant digits, which a field has room for.
pub fn brief(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size if !(1e-4..1e10).contains(&size) => format!("{number:.1e}"),
        size => {
            let decimals = (3 - size.log10().floor() as i32).clamp(0, 5) as usize;
            format!("{number:.decimals$}").parse::<f64>().unwrap_or(number).to_string()
        }
    }
}

fn complaint_id() -> Id {
    Id::unique("not a number")
}

/// A field that leaves a [`complaint`] when what is typed has a decimal comma or quotes.
pub fn drag<'a>(ctx: &Context, value: &'a mut impl Numeric) -> DragValue<'a> {
    let ctx = ctx.clone();
    DragValue::new(value).custom_parser(move |text| {
        let digits = text.replace(char::is_whitespace, "").replace('−', "-");
        let number = digits.trim_end_matches(['°', '×']).parse().ok().filter(|number: &f64| number.is_finite());
        if number.is_none() && !advice(text).is_empty() {
            ctx.data_mut(|data| data.insert_temp(complaint_id(), format!("{text} is not a number{}", advice(text))));
        }
        number
    })
}

/// What was wrong with a number that has just been typed.
pub fn complaint(ctx: &Context) -> Option<String> {
    ctx.data_mut(|data| data.remove_temp(complaint_id()))
}

pub fn field<'a>(ctx: &Context, value: &'a mut f64) -> DragValue<'a> {
    drag(ctx, value).custom_formatter(|number, _| brief(number)).update_while_editing(false).clip_text(true)
}

pub fn snap(value: f64, origin: f64, step: Option<f64>) -> f64 {
    step.map_or(value, |step| origin + ((value - origin) / step).round() * step)
}
