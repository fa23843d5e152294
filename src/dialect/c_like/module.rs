//! This module collects the WGSL that the passes of a shader add up to.
//!
//! Each pass is translated with its own copy of the common code, so declarations refer to each other by number
//! until the end. Then equal copies merge, and those that remain get their names.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;
use naga::keywords::wgsl::{BUILTIN_IDENTIFIER_SET, RESERVED_SET};
use naga::{FastHashMap, FastHashSet};

use super::wrap::wrapped;
use crate::diagnostic::{Diagnostic, Place, line_ranges};
use crate::dialect::output::{WgslOutput, comment_text};

/// This character encloses the number of an item. No name or comment holds one.
const MARK: char = '\u{1}';
const MAX_CALL_DEPTH: usize = 1000;

#[derive(Clone)]
pub struct Line {
    pub depth: usize,
    pub text: String,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Credits,
    Inputs,
    Defines,
    Code,
    Helpers,
}

struct WgslItem {
    name: Place,
    spelling: String,
    /// This is added to its name, if another item has that name too.
    suffix: String,
    /// This is `None` for a function that has only a prototype.
    lines: Option<Vec<Line>>,
}

pub struct WgslModule {
    /// This has every name in the source, which names of our own must avoid.
    words: FastHashSet<Rc<str>>,
    /// The host's own WGSL has these names, which the user's must avoid.
    claimed: FastHashSet<String>,
    /// This is set if a declaration is left out unless an entry point reaches it.
    pub drops_unused: bool,
    /// Text that no user wrote is reported at this place.
    pub start: Place,
    items: Vec<WgslItem>,
    order: Vec<(Section, usize)>,
    /// This has the name that each declaration of our own was given, by the name that was asked for.
    own_names: HashMap<String, String>,
    /// This has the item of each function of our own, by the name that was asked for.
    helpers: HashMap<String, usize>,
    /// This has the lines of each member of `Params`.
    pub uniforms: IndexMap<String, Vec<Line>>,
    /// This has the path of the uniform value that each parameter stands for.
    parameter_paths: HashMap<String, String>,
    bindings: usize,
    pub takes_derivatives: bool,
    pub warnings: Vec<Diagnostic>,
}

/// Returns the text that stands for an item until the module is linked.
pub fn reference(item: usize) -> String {
    format!("{MARK}{item}{MARK}")
}

impl WgslModule {
    pub fn new(words: FastHashSet<Rc<str>>, start: Place) -> Self {
        Self {
            words,
            claimed: FastHashSet::default(),
            drops_unused: false,
            start,
            items: Vec::new(),
            order: Vec::new(),
            own_names: HashMap::new(),
            helpers: HashMap::new(),
            uniforms: IndexMap::new(),
            parameter_paths: HashMap::new(),
            bindings: 0,
            takes_derivatives: false,
            warnings: Vec::new(),
        }
    }

    /// Keeps these names for the host. A user's name that is among them is spelled differently.
    pub fn claim_names(&mut self, names: impl IntoIterator<Item = impl Into<String>>) {
        self.claimed.extend(names.into_iter().map(Into::into));
    }

    pub fn is_word(&self, name: &str) -> bool {
        self.words.contains(name)
    }

    /// Returns `wanted`, or something like it that the source does not use.
    pub fn fresh(&self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.is_word(&name) {
            name.push('_');
        }
        name
    }

    /// Spells a user's name for a member as WGSL allows it.
    pub fn spell_member(&self, name: &str) -> String {
        match name {
            _ if name == "_" || name.starts_with("__") => self.fresh(&format!("x{name}")),
            _ if RESERVED_SET.contains(name) => self.fresh(&format!("{name}_")),
            _ => name.to_owned(),
        }
    }

    /// Spells a user's name for anything but a member, so that it hides nothing that the translation needs.
    pub fn spell(&self, name: &str) -> String {
        let is_alias = name.ends_with(['f', 'i', 'u']) && BUILTIN_IDENTIFIER_SET.contains(&name[..name.len() - 1]);
        let is_ours = matches!(name, "params" | "Params" | "main") || self.claimed.contains(name);
        if BUILTIN_IDENTIFIER_SET.contains(name) || is_alias || is_ours {
            self.fresh(&format!("{name}_"))
        } else {
            self.spell_member(name)
        }
    }

    /// Names the parameter for the uniform value at `path`, so that `w[0]` and `w_0` stay apart.
    pub fn parameter_name(&mut self, path: String) -> String {
        let mut name = path.replace('.', "_");
        while *self.parameter_paths.entry(name.clone()).or_insert_with(|| path.clone()) != path {
            name.push('_');
        }
        name
    }

    /// Adds an item that has no lines yet, and returns its index.
    pub fn reserve(&mut self, name: &Place, spelling: &str, suffix: &str) -> usize {
        let spelling = self.spell(spelling);
        self.items.push(WgslItem { name: name.clone(), spelling, suffix: suffix.into(), lines: None });
        self.items.len() - 1
    }

    /// Gives an item its lines. Returns false if it had some already.
    pub fn fill(&mut self, item: usize, section: Section, lines: Vec<Line>) -> bool {
        self.order.push((section, item));
        self.items[item].lines.replace(lines).is_none()
    }

    /// Returns the index that the next item will have.
    pub fn next_item(&self) -> usize {
        self.items.len()
    }

    /// Puts `lines` at the start of an item, if there is such an item and it has lines.
    pub fn prepend(&mut self, item: usize, lines: Vec<Line>) {
        if let Some(WgslItem { lines: Some(own), .. }) = self.items.get_mut(item) {
            own.splice(..0, lines);
        }
    }

    /// Orders the items as they were declared, rather than as they got their lines.
    pub fn sort_as_declared(&mut self) {
        self.order.sort_by_key(|&(_, item)| item);
    }

    /// Adds lines that nothing refers to.
    pub fn add(&mut self, section: Section, lines: Vec<Line>) {
        if let Some(first) = lines.first() {
            let item = self.reserve(&first.place.clone(), "", "");
            self.fill(item, section, lines);
        }
    }

    pub fn own_lines(&self, text: &str, place: Option<&Place>) -> Vec<Line> {
        let place = place.unwrap_or(&self.start);
        text.split('\n').map(|text| Line { depth: 0, text: text.into(), place: place.clone() }).collect()
    }

    pub fn has_declared(&self, name: &str) -> bool {
        self.own_names.contains_key(name)
    }

    /// Adds a declaration of our own, once. `$` in its text stands for its name, which is returned.
    pub fn declare_once(&mut self, name: &str, section: Section, text: &str, place: Option<&Place>) -> String {
        if !self.has_declared(name) {
            // An input has the name that the source knows it by.
            let given = if section == Section::Inputs && place.is_some() { self.spell(name) } else { self.fresh(name) };
            self.add(section, self.own_lines(&text.replacen('$', &given, 1), place));
            self.own_names.insert(name.into(), given);
        }
        self.own_names[name].clone()
    }

    /// Works like [`Self::declare_once`], for a texture or a sampler.
    pub fn bind(&mut self, name: &str, ty: &str, annotation: &str, place: Option<&Place>) -> String {
        self.bindings += usize::from(!self.has_declared(name));
        let text = format!("@group(0) @binding({}) var $: {ty}; // {annotation}", self.bindings);
        self.declare_once(name, Section::Inputs, &text, place)
    }

    /// Adds a function of our own, once. It is named after all else, since a texture may have the same name.
    pub fn helper(&mut self, name: &str, definition: &str) -> String {
        if let Some(&item) = self.helpers.get(name) {
            return reference(item);
        }
        let item = self.reserve(&self.start.clone(), &self.fresh(name), "function");
        let text = format!("\n{}", definition.replacen('$', &reference(item), 1));
        self.fill(item, Section::Helpers, self.own_lines(&text, None));
        self.helpers.insert(name.into(), item);
        reference(item)
    }

    /// Merges equal items, names the rest, and writes them. Returns the warnings.
    pub fn link(mut self, output: &mut WgslOutput) -> Result<Vec<Diagnostic>, Diagnostic> {
        self.declare_uniforms();
        self.order.sort_by_key(|&(section, _)| section);
        let mut merger =
            CopyMerger { items: &self.items, firsts: FastHashMap::default(), by_text: FastHashMap::default() };
        let mut kept = IndexMap::new();
        let mut names = HashMap::new();
        // Only an item with a name can be referred to. Finding an item's first copy visits all that it reaches.
        for &(_, item) in &self.order {
            if !self.drops_unused || self.items[item].spelling.is_empty() {
                merger.first_copy(item, 0)?;
            }
        }
        for &(section, item) in &self.order {
            if let Some(&Some(first)) = merger.firsts.get(&item) {
                kept.entry(first).or_insert(section);
            }
        }
        let mut taken: HashSet<String> = self.own_names.values().chain(&self.claimed).cloned().collect();
        for (&index, item) in kept.keys().map(|index| (index, &self.items[*index])) {
            let mut name = item.spelling.clone();
            let mut count = 0;
            while !name.is_empty() && !taken.insert(name.clone()) {
                count += 1;
                let number = if count > 1 { index.to_string() } else { String::new() };
                name = self.fresh(&format!("{}_{}{number}{}", item.spelling, item.suffix, "_".repeat(count / 3)));
            }
            names.insert(index, name);
        }
        let mut resolved = String::new();
        let mut last_section = Section::Credits;
        for (&item, &section) in &kept {
            if std::mem::replace(&mut last_section, section) != section {
                output.gap(&self.start);
            }
            for Line { depth, text, place } in self.items[item].lines.iter().flatten() {
                if text.is_empty() {
                    output.gap(place);
                    continue;
                }
                resolved.clear();
                resolve(text, &mut resolved, |item, text| {
                    merger.first_copy(item, 0).map(|first| text.push_str(&names[&first]))
                })?;
                output.write(&wrapped(&resolved, 4 * depth.min(&12)), place);
            }
        }
        Ok(self.warnings)
    }

    fn declare_uniforms(&mut self) {
        let mut lines = Vec::new();
        if self.takes_derivatives {
            lines = self.own_lines("diagnostic(off, derivative_uniformity);\n", None);
        }
        if !self.uniforms.is_empty() {
            lines.extend(self.own_lines("struct Params {", None));
            lines.extend(self.uniforms.values().flatten().map(|line| Line { depth: 1, ..line.clone() }));
            lines.extend(self.own_lines("}\n@group(0) @binding(0) var<uniform> params: Params;\n", None));
        }
        // The uniforms come first among the inputs.
        let count = self.order.len();
        self.add(Section::Inputs, lines);
        let added = self.order.len() - count;
        self.order.rotate_right(added);
    }
}

/// Adds `text` to `resolved`, and has `name` add what stands for each item in it.
fn resolve(
    text: &str,
    resolved: &mut String,
    mut name: impl FnMut(usize, &mut String) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    for (index, part) in text.split(MARK).enumerate() {
        match part.parse() {
            Ok(item) if index % 2 == 1 => name(item, resolved)?,
            _ => resolved.push_str(part),
        }
    }
    Ok(())
}

struct CopyMerger<'a> {
    items: &'a [WgslItem],
    /// This has each item's first copy, which is `None` while the item's own references are being followed.
    firsts: FastHashMap<usize, Option<usize>>,
    by_text: FastHashMap<(usize, usize, String), usize>,
}

impl CopyMerger<'_> {
    /// Returns the first item that came from the same place, and says the same.
    fn first_copy(&mut self, index: usize, depth: usize) -> Result<usize, Diagnostic> {
        let WgslItem { name, spelling, lines, .. } = &self.items[index];
        let error = |complaint: &str| name.clone().error(format!("`{spelling}` {complaint}"));
        if let Some(&known) = self.firsts.get(&index) {
            return known.ok_or_else(|| error("calls itself through another function, which a shader may not do"));
        } else if depth > MAX_CALL_DEPTH {
            return Err(error(&format!("ends a chain of more than {MAX_CALL_DEPTH} calls")));
        }
        self.firsts.insert(index, None);
        let mut key = spelling.clone();
        for line in lines.as_ref().ok_or_else(|| error("is called, but has no body"))? {
            resolve(&line.text, &mut key, |other, key| {
                key.push_str(&if other == index { MARK.into() } else { reference(self.first_copy(other, depth + 1)?) });
                Ok(())
            })?;
        }
        let key = (std::sync::Arc::as_ptr(&name.file).addr(), name.range.start, key);
        let first = *self.by_text.entry(key).or_insert(index);
        self.firsts.insert(index, Some(first));
        Ok(first)
    }
}

/// Turns a comment of either kind into line comments, since block comments nest in WGSL alone.
pub fn comment_lines(comment: &str) -> impl Iterator<Item = String> {
    let inside = comment.strip_prefix("/*").map_or(comment, |inside| inside.strip_suffix("*/").unwrap_or(inside));
    let inside = inside.trim();
    line_ranges(inside).filter(|_| !inside.is_empty()).map(|line| {
        let line = comment_text(inside[line].trim_end());
        if line.starts_with("//") { line } else { format!("// {line}").trim_end().to_owned() }
    })
}
