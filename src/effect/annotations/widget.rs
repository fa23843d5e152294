//! Defines each widget: the annotation that asks for it, the types that it fits, and how its value behaves.
//!
//! A new widget needs a variant of [`Widget`] and a row of [`WIDGET_ANNOTATIONS`]. Every `match` here names all the
//! variants, so the compiler asks for the rest.

use super::annotation::Annotation;
use super::choices::Choices;
use super::usage::{Input, Takes, Usage};
use crate::diagnostic::Diagnostic;
use crate::effect::color;
use crate::effect::ramp::Ramp;
use crate::effect::shape::{Scalar, Shape};

/// The control that the panel shows for a parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Widget {
    /// A number has sliders if it has a range, and otherwise fields to drag.
    Number,
    Color {
        hdr: bool,
    },
    Toggle,
    /// A button is 1 while it is held.
    Button,
    Choice(Choices),
    Angle,
    Pad {
        y_up: bool,
    },
    Direction,
    /// The annotation for this one stands on a texture.
    Ramp(Ramp),
}

/// An annotation that chooses a widget.
pub struct WidgetAnnotation {
    pub usage: Usage,
    /// This names the types that `fits` accepts, and completes "`@word` needs …".
    pub needs: &'static str,
    pub fits: fn(Shape) -> bool,
    /// This checks the annotation's arguments, and makes the widget.
    pub read: fn(&Annotation) -> Result<Widget, Diagnostic>,
}

pub const WIDGET_ANNOTATIONS: &[WidgetAnnotation] = &[
    WidgetAnnotation {
        usage: Usage::of_value("color", "@color or @color(hdr)", "Shows a colour picker, with alpha for a `vec4f`.")
            .keys(&[Input::new("hdr", Takes::Flag, "Adds an intensity, which multiplies the colour.")]),
        needs: "a `vec3f` or a `vec4f`",
        fits: |shape| shape.is_float() && shape.is_sized(3..=4),
        read: read_color,
    },
    WidgetAnnotation {
        usage: Usage::of_value("toggle", "@toggle", "Shows a checkbox, which gives the shader 0 or 1."),
        needs: "one number",
        fits: |shape| shape.is_sized(1..=1),
        read: |annotation| annotation.no_arguments().map(|()| Widget::Toggle),
    },
    WidgetAnnotation {
        usage: Usage::of_value("button", "@button", "Shows a button, which gives the shader 1 while it is held."),
        needs: "one number",
        fits: |shape| shape.is_sized(1..=1),
        read: |annotation| annotation.no_arguments().map(|()| Widget::Button),
    },
    WidgetAnnotation {
        usage: Usage::of_value(
            "choice",
            "@choice(soft, hard) or @choice(low, high, values = (2, 8))",
            "Shows a drop-down, which gives the shader the index of the chosen label.",
        )
        .positional(&[Input::new("labels…", Takes::Label, "Presets hold a choice by its label.")])
        .keys(&[Input::new("values", Takes::Text, "The shader gets these numbers in place of the indices.")]),
        needs: "one number",
        fits: |shape| shape.is_sized(1..=1) && shape.scalar != Scalar::Bool,
        read: |annotation| Choices::read(annotation).map(Widget::Choice),
    },
    WidgetAnnotation {
        usage: Usage::of_value(
            "angle",
            "@angle",
            "Shows a dial. The panel, annotations and presets use degrees, and the shader gets radians.",
        ),
        needs: "an `f32`",
        fits: |shape| shape.is_float() && shape.is_sized(1..=1),
        read: |annotation| annotation.no_arguments().map(|()| Widget::Angle),
    },
    WidgetAnnotation {
        usage: Usage::of_value("pad", "@pad or @pad(y_up)", "Shows a 2D pad over its `@range`, or from -1 to 1.")
            .keys(&[Input::flag("y_up", "Its y grows upwards, and not downwards as in `uv`.")]),
        needs: "a `vec2`",
        fits: |shape| shape.is_sized(2..=2),
        read: |annotation| Ok(Widget::Pad { y_up: annotation.by_key()?.without_positional()?.has("y_up") }),
    },
    WidgetAnnotation {
        usage: Usage::of_value("direction", "@direction", "Shows a trackball, which gives the shader a unit vector."),
        needs: "a `vec3f`",
        fits: |shape| shape.is_float() && shape.is_sized(3..=3),
        read: |annotation| annotation.no_arguments().map(|()| Widget::Direction),
    },
];

impl Widget {
    /// Returns what `shaderlive reflect` calls it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Color { hdr: false } => "color",
            Self::Color { hdr: true } => "hdr_color",
            Self::Toggle => "toggle",
            Self::Button => "button",
            Self::Choice(_) => "choice",
            Self::Angle => "angle",
            Self::Pad { .. } => "pad",
            Self::Direction => "direction",
            Self::Ramp(ramp) => ramp.word(),
        }
    }

    /// Tells whether `@range`, `@step` and `@log` apply to it.
    pub fn takes_range(&self) -> bool {
        match self {
            Self::Number | Self::Angle | Self::Pad { .. } => true,
            Self::Ramp(ramp) => *ramp == Ramp::Curve,
            Self::Color { .. } | Self::Toggle | Self::Button | Self::Choice(_) | Self::Direction => false,
        }
    }

    /// Returns the value that it has without a `@default`, unless the parameter's name, type and range decide that.
    pub fn implied_default(&self, shape: Shape) -> Option<Vec<f64>> {
        match self {
            Self::Color { .. } => Some(vec![1.0; shape.rows]),
            Self::Direction => Some(vec![0.0, 1.0, 0.0]),
            Self::Toggle | Self::Button | Self::Choice(_) | Self::Angle => Some(vec![0.0]),
            Self::Ramp(ramp) => Some(ramp.rising()),
            Self::Number | Self::Pad { .. } => None,
        }
    }

    /// Returns the values that a MIDI controller or the randomiser covers when there is no `@range`. The panel's control
    /// does not get them. A widget with no values in between has none, and switches halfway through a blend of presets.
    pub fn implied_range(&self) -> Option<[f64; 2]> {
        match self {
            Self::Number | Self::Color { .. } | Self::Ramp(_) => Some([0.0, 1.0]),
            Self::Angle => Some([0.0, 360.0]),
            Self::Pad { .. } | Self::Direction => Some([-1.0, 1.0]),
            Self::Toggle | Self::Button | Self::Choice(_) => None,
        }
    }

    /// Converts a value as the user sees it into the numbers that a shader gets. A `linear` shader gets linear light.
    pub fn to_shader(&self, components: &[f64], linear: bool) -> Vec<f64> {
        match self {
            Self::Angle => components.iter().map(|degrees| degrees.to_radians()).collect(),
            Self::Direction => glam::DVec3::from_slice(components).normalize_or(glam::DVec3::Y).to_array().into(),
            Self::Choice(choices) => components.iter().map(|&index| choices.values[index as usize]).collect(),
            Self::Color { .. } if linear => color::to_linear(components),
            Self::Color { .. } | Self::Number | Self::Toggle | Self::Button | Self::Pad { .. } | Self::Ramp(_) => {
                components.to_vec()
            }
        }
    }

    /// Converts a number in the shader's unit, such as an initialiser, into the unit that the user sees. A number that
    /// is no value of a choice becomes NaN, which fits no parameter.
    pub fn to_shown(&self, number: f64) -> f64 {
        match self {
            Self::Angle => number.to_degrees(),
            Self::Choice(choices) => choices.index_of(number).map_or(f64::NAN, |index| index as f64),
            Self::Number
            | Self::Color { .. }
            | Self::Toggle
            | Self::Button
            | Self::Pad { .. }
            | Self::Direction
            | Self::Ramp(_) => number,
        }
    }

    /// Returns the symbol that the panel puts after its numbers.
    pub fn unit(&self) -> &'static str {
        match self {
            Self::Angle => "°",
            Self::Number
            | Self::Color { .. }
            | Self::Toggle
            | Self::Button
            | Self::Choice(_)
            | Self::Pad { .. }
            | Self::Direction
            | Self::Ramp(_) => "",
        }
    }
}

fn read_color(annotation: &Annotation) -> Result<Widget, Diagnostic> {
    match annotation.arguments()? {
        [] => Ok(Widget::Color { hdr: false }),
        [only] if only.spelling().eq_ignore_ascii_case("hdr") => Ok(Widget::Color { hdr: true }),
        _ => Err(annotation.misuse("takes `hdr` or nothing; the colour itself goes in `@default`")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::testing;

    #[test]
    fn each_example_is_accepted_on_just_the_types_that_its_widget_fits() {
        let types = ["f32", "vec2f", "vec3f", "vec4f"];
        for widget in WIDGET_ANNOTATIONS {
            let mut accepted = 0;
            for example in widget.usage.example.split(" or ") {
                for (rows, ty) in (1..).zip(types) {
                    let report = testing::report(&format!("@group(0) @binding(0) var<uniform> a: {ty}; // {example}"));
                    assert_eq!(report.effect.is_some(), (widget.fits)(Shape::floats(rows)), "{example} on {ty}");
                    match report.effect {
                        Some(effect) => {
                            assert_ne!(effect.parameters["a"].widget, Widget::Number);
                            accepted += 1;
                        }
                        None => assert!(report.problems[0].message.contains(widget.needs)),
                    }
                }
            }
            assert!(accepted > 0, "@{} fits no type", widget.usage.word);
        }
    }

    #[test]
    fn shaders_get_radians_and_unit_vectors() {
        assert_eq!(Widget::Angle.to_shader(&[180.0], false), [std::f64::consts::PI]);
        assert_eq!(Widget::Direction.to_shader(&[0.0, 0.0, -4.0], false), [0.0, 0.0, -1.0]);
        assert_eq!(Widget::Direction.to_shader(&[0.0; 3], false), [0.0, 1.0, 0.0]);
    }
}
