//! Reads and writes the stops of a gradient or a curve, as annotations and presets spell them.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::diagnostic::{Diagnostic, File};
use crate::effect::annotations::argument::{self, Argument, Term};
use crate::effect::color::Hex;
use crate::effect::ramp::Ramp;
use crate::effect::shape::Shape;
use crate::files::number;

/// This gives the numbers that a name stands for.
type LookUp<'a> = &'a dyn Fn(&Argument) -> Result<Vec<f64>, Diagnostic>;

/// Says why a stop cannot be used.
struct BadStop {
    index: usize,
    reason: String,
}

impl Ramp {
    /// Completes "it must be …".
    pub(super) fn expectation(self) -> &'static str {
        match self {
            Self::Gradient => {
                r#"a gradient: {"gradient": [[r, g, b, a, place], …]}, or stops such as #000, (#f40, 0.3), #fff"#
            }
            Self::Curve => r#"a curve: {"curve": [[x, y], …]}, or points such as (0, 0), (0.3, 1), (1, 0)"#,
        }
    }

    pub(super) fn to_json(self, components: &[f64]) -> Value {
        let stops: Value =
            self.stops(components).map(|stop| stop.iter().copied().map(number::to_json).collect::<Value>()).collect();
        json!({ self.word(): stops })
    }

    /// Reads a preset's form, or a string with the annotation's. The error completes a sentence about the parameter.
    pub(super) fn read_json(self, value: &Value) -> Result<Vec<f64>, String> {
        let misfit = || format!("must be {}", self.expectation());
        if let Value::String(text) = value {
            return self.read_text(&File::new("", text.as_str())).ok_or_else(misfit);
        }
        let is_alone = value.as_object().is_some_and(|object| object.len() == 1);
        let stops = value[self.word()].as_array().filter(|stops| is_alone && !stops.is_empty()).ok_or_else(misfit)?;
        let numbers = |stop: &Value| stop.as_array()?.iter().map(Value::as_f64).collect::<Option<Vec<f64>>>();
        let stops = stops.iter().map(|stop| numbers(stop).filter(|stop| stop.len() == self.stride()));
        let components = stops.collect::<Option<Vec<_>>>().ok_or_else(misfit)?.concat();
        self.fit(components).map_err(|BadStop { index, reason }| {
            format!("cannot take its {} number {}: {reason}", self.stop_noun(), index + 1)
        })
    }

    /// Reads the annotation's arguments, alone or with the annotation around them.
    fn read_text(self, file: &Arc<File>) -> Option<Vec<f64>> {
        let start = usize::from(file.text.starts_with('@'));
        let arguments = argument::parse_bare(&file.place(start..file.text.len())).ok()?;
        let stops = match &arguments[..] {
            [] => return None,
            [Argument { term: Term::List(word, stops), .. }] if word == self.word() => stops,
            stops => stops,
        };
        self.read_arguments(stops, &|name| Err(name.place.clone().error("expected a number"))).ok()
    }

    pub(in crate::effect) fn read_arguments(self, stops: &[Argument], look_up: LookUp) -> Result<Vec<f64>, Diagnostic> {
        if stops.is_empty() {
            return Ok(self.rising());
        }
        // One more than the limit is enough to refuse them.
        let stops = &stops[..stops.len().min(Self::MAX_STOPS + 1)];
        if let Some(key) = stops.iter().find_map(|stop| stop.key.as_ref()) {
            return Err(key.clone().error(format!("a {} has no name", self.stop_noun())));
        }
        let components = match self {
            Self::Gradient => gradient_of(stops, look_up)?,
            Self::Curve => stops.iter().map(|point| point_of(point, look_up)).collect::<Result<Vec<_>, _>>()?.concat(),
        };
        self.fit(components).map_err(|BadStop { index, reason }| stops[index].place.clone().error(reason))
    }

    /// Rounds the components as those of any parameter, and fails at the first stop that breaks a rule.
    fn fit(self, components: Vec<f64>) -> Result<Vec<f64>, BadStop> {
        let components: Vec<f64> = components.into_iter().map(|number| Shape::floats(1).nearest(number)).collect();
        let noun = self.stop_noun();
        let largest = Self::LARGEST;
        let mut previous = 0.0;
        for (index, stop) in self.stops(&components).enumerate() {
            let place = self.place_of(stop);
            let reason = match *stop {
                _ if index == Self::MAX_STOPS => format!("a {} has {} {noun}s at most", self.word(), Self::MAX_STOPS),
                _ if !(0.0..=1.0).contains(&place) => format!("a {noun} lies from 0 to 1, but this one is at {place}"),
                _ if place < previous => format!("{noun}s go from left to right, but {place} comes after {previous}"),
                [_, height] if height.abs() > largest => format!("a height lies from -{largest} to {largest}"),
                [_, _, _, alpha, _] if !(0.0..=1.0).contains(&alpha) => "alpha lies from 0 to 1".into(),
                [red, green, blue, _, _] if [red, green, blue].iter().any(|it| !(0.0..=largest).contains(it)) => {
                    format!("a colour times its intensity lies from 0 to {largest}")
                }
                _ => {
                    previous = place;
                    continue;
                }
            };
            return Err(BadStop { index, reason });
        }
        Ok(components)
    }

    /// Spells the stops as the annotation's arguments. The ends of a gradient need no place.
    pub(super) fn to_arguments(self, components: &[f64]) -> String {
        let last = self.stops(components).len().saturating_sub(1);
        let spell = |(index, stop): (usize, &[f64])| {
            let &[red, green, blue, alpha, place] = stop else { return bracketed(stop) };
            let color = &[red, green, blue, alpha][..if alpha == 1.0 { 3 } else { 4 }];
            let is_implied = if index == 0 { place == 0.0 } else { index == last && place == 1.0 };
            match Hex::of(color) {
                Some(Hex { digits, intensity: 1.0 }) if is_implied => format!("#{digits}"),
                Some(Hex { digits, intensity: 1.0 }) => format!("(#{digits}, {place})"),
                Some(Hex { digits, intensity }) => format!("(#{digits}, {place}, {intensity})"),
                None => format!("({}, {place})", bracketed(color)),
            }
        };
        self.stops(components).enumerate().map(spell).collect::<Vec<_>>().join(", ")
    }
}

fn bracketed(numbers: &[f64]) -> String {
    format!("({})", numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(", "))
}

fn numbers_of(argument: &Argument, look_up: LookUp) -> Result<Vec<f64>, Diagnostic> {
    match &argument.term {
        Term::Number(number) => Ok(vec![*number]),
        Term::Color(color) => Ok(color.clone()),
        Term::List(_, items) => {
            Ok(items.iter().map(|item| numbers_of(item, look_up)).collect::<Result<Vec<_>, _>>()?.concat())
        }
        Term::Text(_) | Term::Word(_) => look_up(argument),
    }
}

fn point_of(point: &Argument, look_up: LookUp) -> Result<Vec<f64>, Diagnostic> {
    let numbers = numbers_of(point, look_up)?;
    if numbers.len() == 2 {
        Ok(numbers)
    } else {
        Err(point.place.clone().error("a point is `(x, y)`, as in `(0.3, 1)`"))
    }
}

fn gradient_of(stops: &[Argument], look_up: LookUp) -> Result<Vec<f64>, Diagnostic> {
    let stops = stops.iter().map(|stop| stop_of(stop, look_up)).collect::<Result<Vec<_>, _>>()?;
    let places = spread(stops.iter().map(|(_, place)| *place).collect());
    Ok(stops.iter().zip(places).flat_map(|((color, _), place)| color.iter().copied().chain([place])).collect())
}

/// Returns a stop's colour, times its intensity and with its alpha, and its place if it has one.
fn stop_of(stop: &Argument, look_up: LookUp) -> Result<([f64; 4], Option<f64>), Diagnostic> {
    let form = "a stop is a colour, `(colour, place)` or `(colour, place, intensity)`, as in `(#ff4000, 0.3)`";
    let (color, rest) = match &stop.term {
        // Brackets that start with a number hold the colour itself.
        Term::List(_, items)
            if let [first, rest @ ..] = &items[..]
                && numbers_of(first, look_up)?.len() > 1 =>
        {
            (first, rest)
        }
        _ => (stop, &[][..]),
    };
    let one_number = |argument: &Argument| match numbers_of(argument, look_up)?[..] {
        [number] => Ok(number),
        _ => Err(argument.place.clone().error(form)),
    };
    // A place before the colour would pass for its red.
    if let Term::List(_, items) = &color.term
        && items.len() > 1
    {
        items.iter().try_for_each(|item| one_number(item).map(drop))?;
    }
    let (place, intensity) = match rest {
        [] => (None, 1.0),
        [place] => (Some(one_number(place)?), 1.0),
        [place, intensity] => (Some(one_number(place)?), one_number(intensity)?),
        [_, _, extra, ..] => return Err(extra.place.clone().error(form)),
    };
    let (channels, alpha) = match numbers_of(color, look_up)?[..] {
        [red, green, blue] => ([red, green, blue], 1.0),
        [red, green, blue, alpha] => ([red, green, blue], alpha),
        _ => return Err(color.place.clone().error(form)),
    };
    let [red, green, blue] = channels.map(|channel| channel * intensity);
    Ok(([red, green, blue, alpha], place))
}

/// Fills in the places that are left out: 0 for the first, 1 for the last, and even steps between those that are given.
fn spread(mut given: Vec<Option<f64>>) -> Vec<f64> {
    let last = given.len() - 1;
    given[0].get_or_insert(0.0);
    given[last].get_or_insert(1.0);
    let known: Vec<(usize, f64)> =
        given.iter().enumerate().filter_map(|(index, place)| Some((index, (*place)?))).collect();
    let mut places: Vec<f64> = given.iter().map(|place| place.unwrap_or_default()).collect();
    for &[(start, from), (end, to)] in known.array_windows() {
        // A place that is out of order or of range is then reported at its own stop.
        let to = to.max(from).min(1.0);
        for (step, place) in (1_u32..).zip(&mut places[start + 1..end]) {
            *place = from + (to - from) * f64::from(step) / (end - start) as f64;
        }
    }
    places
}
