//! This module makes the versions of a shader that are saved, and stamps each so that its picture can be recognised.
//!
//! The entry point's result goes through a function `stamped`, which puts the version's stamp in its alpha. The stamp
//! is one more literal that every edit changes, and a code edit also gives that function a new shape. So a driver
//! cannot find a version in its cache, even if it can prove that the edit itself has no effect.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Context, Result};
use shaderlive::internals::syntax::splice::{Change, Spliced};
use shaderlive::internals::syntax::{StatementKind, Tree};

use crate::places::Place;
use crate::scene::nested_calls;

/// Stamps lie between 0.5 and 1, this far apart. A half float keeps eight steps between two of them.
const STAMP_STEP: f32 = 1.0 / 256.0;
const STAMPS: u32 = 127;

pub struct Version {
    pub text: String,
    stamp: f32,
}

impl Version {
    /// Returns whether this version drew a pixel that has this alpha.
    pub fn drew(&self, alpha: f32) -> bool {
        (alpha - self.stamp).abs() < STAMP_STEP / 2.0
    }
}

/// This is one side's copy of a shader. Its edits add up, as they do in a working day.
pub struct Editing<'a> {
    original: &'a str,
    /// Each of these ranges of the original is replaced.
    replacements: HashMap<Range<usize>, String>,
    /// This is the expression in `stamped` that a code edit reshapes.
    term: String,
    versions: u32,
}

impl<'a> Editing<'a> {
    pub fn new(original: &'a str) -> Result<Self> {
        let tree = Tree::parse(original);
        let (_, entry_point) = tree
            .functions()
            .find(|(declaration, _)| declaration.attributes.iter().any(|it| tree.text_of(it.name) == "fragment"))
            .context("it has no fragment stage")?;
        let mut replacements = HashMap::new();
        entry_point.body.visit(&mut |statement| {
            let Range { start, end } = statement.span.range();
            if matches!(statement.kind, StatementKind::Jump) && original[start..].starts_with("return") {
                replacements.insert(start..start + "return".len(), "return stamped(".into());
                replacements.insert(end - ";".len()..end, ");".into());
            }
        });
        Ok(Self { original, replacements, term: nested_calls("color.r"), versions: 0 })
    }

    pub fn edit(&mut self, place: &Place) -> Version {
        let Change { range, text, .. } = place.edit();
        match place {
            Place::Number { .. } => _ = self.replacements.insert(range, text),
            Place::Code { .. } => {
                self.replacements.entry(range).or_default().push_str(&text);
                self.term = nested_calls("color.r");
            }
        }
        self.next_version()
    }

    /// Returns the text as it stands, with a new stamp.
    pub fn next_version(&mut self) -> Version {
        self.versions += 1;
        let stamp = 0.5 + STAMP_STEP * (self.versions % STAMPS) as f32;
        let changes = self.replacements.iter().map(|(range, text)| Change::new(range.clone(), text));
        let edited = Spliced::new(self.original, changes.collect()).text;
        let term = &self.term;
        let text = format!(
            "{edited}\nfn stamped(color: vec4f) -> vec4f {{ return vec4f(color.rgb + 1e-6 * {term}, {stamp:.8}); }}\n"
        );
        Version { text, stamp }
    }
}
