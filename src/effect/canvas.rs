//! Reads `//! @canvas`, which fixes the picture's size or shape, and makes the settings that override it.

use std::ops::RangeInclusive;

use super::annotations::annotation::Annotation;
use super::annotations::argument::Argument;
use super::annotations::widget::Widget;
use super::parameters::parameter::Parameter;
use super::parameters::scope::Scope;
use super::shape::{Scalar, Shape};
use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum CanvasShape {
    /// The picture fills whatever shows it.
    #[default]
    Free,
    /// This is the width divided by the height.
    Aspect(f64),
    Size([u32; 2]),
    /// The picture has this size, and is enlarged only by whole steps and without blending.
    Pixelated([u32; 2]),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Canvas {
    pub shape: CanvasShape,
    /// The screen starts clear, and the picture's alpha counts.
    pub is_transparent: bool,
}

impl CanvasShape {
    pub fn size(self) -> Option<[u32; 2]> {
        match self {
            Self::Size(size) | Self::Pixelated(size) => Some(size),
            Self::Free | Self::Aspect(_) => None,
        }
    }

    pub fn is_pixelated(self) -> bool {
        matches!(self, Self::Pixelated(_))
    }
}

impl Canvas {
    pub const SIDES: RangeInclusive<u32> = 1..=16_384;
    pub const ASPECTS: RangeInclusive<f64> = 0.05..=20.0;
    /// These are the names of its settings.
    pub const SETTINGS: [&str; 4] = ["canvas.size", "canvas.aspect", "canvas.pixelated", "canvas.transparent"];

    pub(super) fn read(annotation: &Annotation, scope: &Scope) -> Result<Self, Diagnostic> {
        let arguments = annotation.by_key()?;
        let numbers = |argument: &Argument| scope.numbers(argument, &scope.prefix);
        let read_side = |side: &&Argument| {
            numbers(side).map_err(|problem| problem.suggest(side.spelling(), ["pixelated", "transparent"]))
        };
        let sides = arguments.positional.iter().map(read_side).collect::<Result<Vec<_>, _>>()?.concat();
        let aspect = arguments.get("aspect").map(numbers).transpose()?;
        let is_pixelated = arguments.has("pixelated");
        let is_side = |side: f64| side.fract() == 0.0 && Self::SIDES.contains(&(side as u32));
        let shape = match (&sides[..], aspect.as_deref()) {
            (&[width, height], None) if is_side(width) && is_side(height) => {
                let size = [width as u32, height as u32];
                if is_pixelated { CanvasShape::Pixelated(size) } else { CanvasShape::Size(size) }
            }
            ([_, _], None) => {
                return Err(annotation.misuse(format!("takes whole sides from 1 to {}", Self::SIDES.end())));
            }
            ([], _) if is_pixelated => return Err(annotation.misuse("needs a width and a height to be `pixelated`")),
            ([], Some(&[aspect])) if Self::ASPECTS.contains(&aspect) => CanvasShape::Aspect(aspect),
            ([], Some(&[width, height])) if Self::ASPECTS.contains(&(width / height)) => {
                CanvasShape::Aspect(width / height)
            }
            ([], Some(_)) => {
                let (least, greatest) = Self::ASPECTS.into_inner();
                return Err(annotation.misuse(format!("takes an aspect from {least} to {greatest}, as 1.5 or (3, 2)")));
            }
            ([], None) if arguments.get("transparent").is_some() => CanvasShape::Free,
            _ => return Err(annotation.misuse("takes either a width and a height, or an `aspect`")),
        };
        Ok(Self { shape, is_transparent: arguments.has("transparent") })
    }

    /// Returns the value of each of [`Self::SETTINGS`]. A size or an aspect of 0 stands for none.
    pub fn to_settings(self) -> [Vec<f64>; 4] {
        let aspect = if let CanvasShape::Aspect(aspect) = self.shape { aspect } else { 0.0 };
        [
            self.shape.size().unwrap_or_default().map(f64::from).to_vec(),
            vec![Shape::floats(1).nearest(aspect)],
            vec![self.shape.is_pixelated().into()],
            vec![self.is_transparent.into()],
        ]
    }

    /// Undoes [`Self::to_settings`]. A size wins over an aspect, and either is brought within its limits.
    pub fn from_settings([size, aspect, pixelated, transparent]: [&[f64]; 4]) -> Self {
        let is_on = |toggle: &[f64]| toggle == [1.0];
        let shape = match (size, aspect) {
            (&[width, height], _) if width > 0.0 && height > 0.0 => {
                let size = [width, height].map(|side| (side as u32).min(*Self::SIDES.end()));
                if is_on(pixelated) { CanvasShape::Pixelated(size) } else { CanvasShape::Size(size) }
            }
            (_, &[aspect]) if aspect > 0.0 => {
                CanvasShape::Aspect(aspect.clamp(*Self::ASPECTS.start(), *Self::ASPECTS.end()))
            }
            _ => CanvasShape::Free,
        };
        Self { shape, is_transparent: is_on(transparent) }
    }

    /// Makes the settings, with the canvas that is `written` in the effect as their defaults.
    pub(super) fn settings(written: Option<Self>) -> impl Iterator<Item = Parameter> {
        let whole = |rows| Shape { scalar: Scalar::U32, ..Shape::floats(rows) };
        let kinds = [
            (whole(2), Widget::Number),
            (Shape::floats(1), Widget::Number),
            (whole(1), Widget::Toggle),
            (whole(1), Widget::Toggle),
        ];
        let defaults = written.unwrap_or_default().to_settings();
        Self::SETTINGS.into_iter().zip(kinds).zip(defaults).map(move |((name, (shape, widget)), default)| {
            Parameter::setting(name, shape, widget, default, written.is_some())
        })
    }
}

/// It is spelled as its annotation.
impl std::fmt::Display for Canvas {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let flag = if self.is_transparent { ", transparent" } else { "" };
        match self.shape {
            CanvasShape::Free => write!(f, "@canvas(transparent = {})", self.is_transparent),
            CanvasShape::Aspect(aspect) => write!(f, "@canvas(aspect = {aspect}{flag})"),
            CanvasShape::Size([width, height]) => write!(f, "@canvas({width}, {height}{flag})"),
            CanvasShape::Pixelated([width, height]) => write!(f, "@canvas({width}, {height}, pixelated{flag})"),
        }
    }
}
