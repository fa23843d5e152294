//! This module formats, parses and rounds the numbers in fields.

use egui::emath::Numeric;
use egui::{Context, DragValue, Id};

use crate::files::number::advice;

/// Spells a number with four significant digits, which is what a field has room for.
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

fn parse_error_id() -> Id {
    Id::unique("not a number")
}

/// Returns a field that leaves a message for [`take_parse_error`] when what is typed has a decimal comma or quotes.
pub fn drag<'a>(ctx: &Context, value: &'a mut impl Numeric) -> DragValue<'a> {
    let ctx = ctx.clone();
    DragValue::new(value).custom_parser(move |text| {
        let digits = text.replace(char::is_whitespace, "").replace('−', "-");
        let number = digits.trim_end_matches(['°', '×']).parse().ok().filter(|number: &f64| number.is_finite());
        if number.is_none() && !advice(text).is_empty() {
            ctx.data_mut(|data| data.insert_temp(parse_error_id(), format!("{text} is not a number{}", advice(text))));
        }
        number
    })
}

/// Returns what was wrong with the number that has just been typed.
pub fn take_parse_error(ctx: &Context) -> Option<String> {
    ctx.data_mut(|data| data.remove_temp(parse_error_id()))
}

/// Returns the field for a parameter, whose value changes only once the typing is over.
pub fn field<'a>(ctx: &Context, value: &'a mut f64) -> DragValue<'a> {
    drag(ctx, value).custom_formatter(|number, _| brief(number)).update_while_editing(false).clip_text(true)
}

/// Rounds `value` to a whole number of steps from `origin`.
pub fn snap(value: f64, origin: f64, step: Option<f64>) -> f64 {
    step.map_or(value, |step| origin + ((value - origin) / step).round() * step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brief_number_keeps_four_digits_and_no_trailing_zeros() {
        let spelled = [0.0, 0.5, -1.23456, 123.456, 98765.4, 0.00001, 2e12].map(brief);
        assert_eq!(spelled, ["0", "0.5", "-1.235", "123.5", "98765", "1.0e-5", "2.0e12"]);
    }

    #[test]
    fn steps_are_counted_from_the_origin() {
        assert_eq!(snap(4.2, 1.0, Some(2.0)), 5.0);
        assert_eq!(snap(4.2, 1.0, None), 4.2);
    }
}
