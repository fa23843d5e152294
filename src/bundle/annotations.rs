//! This module rewrites the annotations of a bundle, so that it is still an effect and draws with the chosen values.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::edits::Edits;
use crate::diagnostic::Place;
use crate::effect::{Effect, FileAnnotation, Keyword, Operand, Parameter, ParameterLocation, ReferenceKind};
use crate::params::Values;
use crate::syntax::token::{Kind, Tokens, is_word};

pub struct AnnotationRewriter<'a> {
    effect: &'a Effect,
    values: &'a Values,
    /// This has the start of each comment in the joined text, by its file's address and its start in that file.
    comments: BTreeMap<(usize, usize), usize>,
}

fn key_of(place: &Place) -> (usize, usize) {
    (Arc::as_ptr(&place.file).addr(), place.range.start)
}

impl<'a> AnnotationRewriter<'a> {
    pub fn new(effect: &'a Effect, values: &'a Values) -> Self {
        let comments = Tokens::new(&effect.source.text).filter(|token| token.kind == Kind::Comment);
        let comments = comments.map(|token| (key_of(&effect.source.place(token.range.clone())), token.range.start));
        Self { effect, values, comments: comments.collect() }
    }

    /// Returns where a part of a comment lies in the joined text.
    fn locate(&self, place: &Place) -> Option<Range<usize>> {
        let (file, start) = key_of(place);
        let ((_, in_file), in_text) = self.comments.range((file, 0)..=(file, start)).next_back()?;
        let start = in_text + start - in_file;
        Some(start..start + place.range.len())
    }

    fn replace(&self, place: &Place, new: impl Into<String>, edits: &mut Edits) {
        if let Some(range) = self.locate(place) {
            edits.replace(range, new);
        }
    }

    /// Turns the annotations of declarations into prose, where they lie in `ranges`. The file's own stay.
    pub fn turn_into_prose(&self, mut ranges: Vec<Range<usize>>, edits: &mut Edits) {
        ranges.sort_by_key(|range| range.start);
        for Range { start, .. } in self.effect.annotations.of_declarations.iter().filter_map(|place| self.locate(place))
        {
            let begun = &ranges[..ranges.partition_point(|range| range.start <= start)];
            if begun.last().is_some_and(|range| range.contains(&start)) {
                edits.replace(start..start + "@".len(), "");
            }
        }
    }

    /// Takes every annotation out of its comment.
    pub fn remove_all(&self, edits: &mut Edits) {
        let annotations = &self.effect.annotations;
        for place in annotations.of_declarations.iter().chain(annotations.of_file.iter().map(|own| &own.place)) {
            self.replace(place, "", edits);
        }
    }

    /// Writes each gradient and curve with its chosen value.
    pub fn write_ramps(&self, edits: &mut Edits) {
        for parameter in self.effect.parameters.values().filter(|it| it.location == ParameterLocation::Texture) {
            let value = self.values.of(parameter);
            if let Some(site) = parameter.default_site.as_ref().filter(|_| value != parameter.default) {
                self.replace(
                    site.place(),
                    format!("@{}({})", parameter.widget.name(), parameter.to_arguments(value)),
                    edits,
                );
            }
        }
    }

    /// Gives each argument that names a parameter its value.
    pub fn resolve_references(&self, edits: &mut Edits) {
        let values = self.values;
        for reference in &self.effect.annotations.references {
            let numbers = |operands: &[Operand], value: &dyn Fn(&Operand) -> f64| {
                spelled(&operands.iter().map(value).collect::<Vec<_>>())
            };
            let value = match &reference.meaning {
                ReferenceKind::Numbers(operands) => numbers(operands, &|operand| values.operand(operand)),
                ReferenceKind::Color(operands) => numbers(operands, &|operand| values.as_shaded(self.effect, operand)),
                ReferenceKind::Switch(operand) => u8::from(values.operand(operand) != 0.0).to_string(),
                ReferenceKind::Whole(operand, [least, greatest]) => {
                    values.count(operand).clamp(*least, *greatest).to_string()
                }
                ReferenceKind::Keyword(word) => values.keyword(word).into(),
            };
            self.replace(&reference.place, value, edits);
        }
    }

    /// Writes the camera, the sky and the lights with their values. The backdrop is dropped, so what else it decided is
    /// written too.
    pub fn write_scene(&self, edits: &mut Edits) {
        let scene = &self.effect.scene;
        for over in self.own("over") {
            self.replace(&over.place, "It was made to be drawn over a scene.", edits);
        }
        let mut added = Vec::new();
        let sky = scene.sky.as_ref().map(|(parameters, _)| parameters);
        for (word, parameters) in [("camera", scene.camera.as_ref()), ("sky", sky)] {
            added.extend(parameters.and_then(|all| self.write(word, self.own(word).next(), Vec::new(), all, edits)));
        }
        let mut own_lights = self.own("light");
        for light in scene.lights() {
            let name = if light.name.chars().all(is_word) { light.name.clone() } else { format!("\"{}\"", light.name) };
            let head =
                [name, light.kind.word().into()].into_iter().chain(light.shadows.then(|| "shadows".into())).collect();
            added.extend(self.write("light", own_lights.next(), head, &light.parameters, edits));
        }
        for (word, number) in
            [("samples", scene.samples.map(f64::from)), ("fps", scene.fps), ("loop", scene.loop_seconds)]
        {
            added.extend(number.filter(|_| self.own(word).count() == 0).map(|number| format!("@{word}({number})")));
        }
        let canvas = self.values.canvas(self.effect);
        match self.own("canvas").next() {
            Some(_) if Some(canvas) == scene.canvas => {}
            Some(own) => self.replace(&own.place, canvas.to_string(), edits),
            None => added.extend((canvas != Default::default()).then(|| canvas.to_string())),
        }
        edits.insert(0, added.iter().map(|annotation| format!("//! {annotation}\n")).collect());
    }

    /// Returns the file's own annotations of one kind.
    fn own(&self, word: &'static str) -> impl Iterator<Item = &'a FileAnnotation> {
        self.effect.annotations.of_file.iter().filter(move |annotation| annotation.word == word)
    }

    /// Rewrites the file's `own` annotation where its values have changed. If the file has none and needs one, that is
    /// returned, with `head` as its first arguments.
    fn write(
        &self,
        word: &str,
        own: Option<&FileAnnotation>,
        head: Vec<String>,
        parameters: &[Parameter],
        edits: &mut Edits,
    ) -> Option<String> {
        let is_changed = parameters.iter().any(|parameter| self.values.of(parameter) != parameter.default);
        let annotation = |head: Vec<String>| {
            let keyed = parameters
                .iter()
                .map(|parameter| format!("{} = {}", parameter.label, spelled(self.values.of(parameter))));
            format!("@{word}({})", head.into_iter().chain(keyed).collect::<Vec<_>>().join(", "))
        };
        let Some(own) = own else { return (is_changed || self.effect.backdrop.is_some()).then(|| annotation(head)) };
        if is_changed {
            let kept = own.arguments.iter().filter_map(|argument| match &argument.key {
                None => Some(argument.place.text().to_owned()),
                Some(key) if parameters.iter().any(|parameter| parameter.label == key.text()) => None,
                Some(key) => Some(format!("{} = {}", key.text(), argument.place.text())),
            });
            self.replace(&own.place, annotation(kept.collect()), edits);
        }
        None
    }
}

/// Spells numbers as one argument of an annotation.
fn spelled(numbers: &[f64]) -> String {
    match numbers {
        [only] => only.to_string(),
        _ => format!("({})", numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(", ")),
    }
}
