//! Numbers as fields show them, and steps.

use egui::DragValue;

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

pub fn field(value: &mut f64) -> DragValue<'_> {
    let parse =
        |text: &str| text.trim().trim_end_matches(['°', '×']).parse().ok().filter(|number: &f64| number.is_finite());
    DragValue::new(value)
        .custom_formatter(|number, _| brief(number))
        .custom_parser(parse)
        .update_while_editing(false)
        .clip_text(true)
}

pub fn snap(value: f64, origin: f64, step: Option<f64>) -> f64 {
    step.map_or(value, |step| origin + ((value - origin) / step).round() * step)
}
