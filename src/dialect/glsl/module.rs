//! The WGSL that the passes of a shader add up to.
//!
//! Each pass is translated with its own copy of the common code, so declarations refer to each other by number
//! until the end. Then equal copies merge, and those that remain get their names.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;
use naga::keywords::wgsl::{BUILTIN_IDENTIFIER_SET, RESERVED_SET};

use super::super::output::{Output, comment_text};
use crate::diagnostic::{Diagnostic, Place, line_ranges};

/// Encloses the number of an item. No name or comment holds one.
const MARK: char = '\u{1}';
const LINE_LENGTH: usize = 120;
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

struct Item {
    name: Place,
    spelling: String,
    /// Tells it from others of that name.
    suffix: String,
    /// `None` for a function that has only a prototype.
    lines: Option<Vec<Line>>,
}

pub struct Module {
    /// Every name in the source, which names of our own must avoid.
    words: HashSet<Rc<str>>,
    /// Where text that no user wrote is said to be.
    pub start: Place,
    items: Vec<Item>,
    order: Vec<(Section, usize)>,
    /// By the name asked for, the name given.
    shared: HashMap<String, String>,
    /// The lines of each member of `Params`.
    pub uniforms: IndexMap<String, Vec<Line>>,
    /// This has the path of the uniform value that each parameter stands for.
    parameter_paths: HashMap<String, String>,
    bindings: usize,
    pub takes_derivatives: bool,
    pub warnings: Vec<Diagnostic>,
}

pub fn reference(item: usize) -> String {
    format!("{MARK}{item}{MARK}")
}

impl Module {
    pub fn new(words: HashSet<Rc<str>>, start: Place) -> Self {
        let (items, order, shared, uniforms, parameter_paths, warnings) = Default::default();
        Self {
            words,
            start,
            items,
            order,
            shared,
            uniforms,
            parameter_paths,
            bindings: 0,
            takes_derivatives: false,
            warnings,
        }
    }

    pub fn is_word(&self, name: &str) -> bool {
        self.words.contains(name)
    }

    /// `wanted`, or something like it that the source does not use.
    pub fn fresh(&self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.is_word(&name) {
            name.push('_');
        }
        name
    }

    /// A user's name for a member, as WGSL allows it.
    pub fn spell_member(&self, name: &str) -> String {
        match name {
            _ if name == "_" || name.starts_with("__") => self.fresh(&format!("x{name}")),
            _ if RESERVED_SET.contains(name) => self.fresh(&format!("{name}_")),
            _ => name.to_owned(),
        }
    }

    /// A user's name for anything else, which must not hide what the translation needs.
    pub fn spell(&self, name: &str) -> String {
        let is_alias = name.ends_with(['f', 'i', 'u']) && BUILTIN_IDENTIFIER_SET.contains(&name[..name.len() - 1]);
        if BUILTIN_IDENTIFIER_SET.contains(name) || is_alias || matches!(name, "params" | "Params" | "main") {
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

    pub fn reserve(&mut self, name: &Place, spelling: &str, suffix: &str) -> usize {
        let spelling = self.spell(spelling);
        self.items.push(Item { name: name.clone(), spelling, suffix: suffix.into(), lines: None });
        self.items.len() - 1
    }

    /// Returns false if it has its lines already.
    pub fn fill(&mut self, item: usize, section: Section, lines: Vec<Line>) -> bool {
        self.order.push((section, item));
        self.items[item].lines.replace(lines).is_none()
    }

    /// Lines that nothing refers to.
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

    pub fn has_shared(&self, name: &str) -> bool {
        self.shared.contains_key(name)
    }

    /// Adds a declaration of our own, once. `$` in its text stands for its name, which is returned.
    pub fn share(&mut self, name: &str, section: Section, text: &str, place: Option<&Place>) -> String {
        if !self.has_shared(name) {
            // An input has the name that the source knows it by.
            let given = if section == Section::Inputs && place.is_some() { self.spell(name) } else { self.fresh(name) };
            self.add(section, self.own_lines(&text.replacen('$', &given, 1), place));
            self.shared.insert(name.into(), given);
        }
        self.shared[name].clone()
    }

    /// Like [`Self::share`], for a texture or a sampler.
    pub fn bind(&mut self, name: &str, ty: &str, annotation: &str, place: Option<&Place>) -> String {
        self.bindings += usize::from(!self.has_shared(name));
        let text = format!("@group(0) @binding({}) var $: {ty}; // {annotation}", self.bindings);
        self.share(name, Section::Inputs, &text, place)
    }

    pub fn helper(&mut self, name: &str, definition: &str) -> String {
        self.share(name, Section::Helpers, &format!("\n{definition}"), None)
    }

    pub fn link(mut self, output: &mut Output) -> Result<Vec<Diagnostic>, Diagnostic> {
        self.declare_uniforms();
        self.order.sort_by_key(|&(section, _)| section);
        let mut merger = Merger { items: &self.items, firsts: HashMap::new(), by_text: HashMap::new() };
        let (mut kept, mut names) = (IndexMap::new(), HashMap::new());
        for &(section, item) in &self.order {
            kept.entry(merger.first_copy(item, 0)?).or_insert(section);
        }
        let mut taken: HashSet<String> = self.shared.values().cloned().collect();
        for (&index, item) in kept.keys().map(|index| (index, &self.items[*index])) {
            let (mut name, mut count) = (item.spelling.clone(), 0);
            while !name.is_empty() && !taken.insert(name.clone()) {
                count += 1;
                let number = if count > 1 { index.to_string() } else { String::new() };
                name = self.fresh(&format!("{}_{}{number}{}", item.spelling, item.suffix, "_".repeat(count / 3)));
            }
            names.insert(index, name);
        }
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
                let text = resolve(text, |item| Ok(names[&merger.first_copy(item, 0)?].clone()))?;
                output.write(&wrapped(&text, 4 * depth.min(&12)), place);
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
        let count = self.order.len();
        self.add(Section::Inputs, lines);
        let added = self.order.len() - count;
        self.order.rotate_right(added);
    }
}

fn resolve(text: &str, mut name: impl FnMut(usize) -> Result<String, Diagnostic>) -> Result<String, Diagnostic> {
    let mut resolved = String::with_capacity(text.len());
    for (index, part) in text.split(MARK).enumerate() {
        match part.parse() {
            Ok(item) if index % 2 == 1 => resolved += &name(item)?,
            _ => resolved += part,
        }
    }
    Ok(resolved)
}

/// Indents a line, and breaks a long one at its outermost commas and operators.
fn wrapped(line: &str, indent: usize) -> String {
    let (mut rest, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
    let (mut text, mut lead) = (String::new(), indent);
    while lead + rest.len() > LINE_LENGTH {
        let (room, mut depth) = (LINE_LENGTH - lead, 0);
        let spaces = rest.bytes().enumerate().take(room).filter_map(|(at, byte)| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            let after = (byte == b' ' && at > room / 4).then(|| &rest[at + 1..])?;
            let binds = ["|| ", "&& ", "+ ", "- ", "* ", "/ "].iter().position(|operator| after.starts_with(operator));
            let binds = if rest[..at].ends_with(',') { 0 } else { 1 + binds? / 2 };
            Some((depth, binds, std::cmp::Reverse(at)))
        });
        let Some((.., std::cmp::Reverse(at))) = spaces.min() else { break };
        text += &format!("{:lead$}{}\n", "", &rest[..at]);
        (rest, lead) = (&rest[at + 1..], indent + 4);
    }
    text + &format!("{:lead$}{rest}{comment}\n", "")
}

struct Merger<'a> {
    items: &'a [Item],
    /// `None` while the item's own references are being followed.
    firsts: HashMap<usize, Option<usize>>,
    by_text: HashMap<(usize, usize, String), usize>,
}

impl Merger<'_> {
    /// The first item that came from the same place, and says the same.
    fn first_copy(&mut self, index: usize, depth: usize) -> Result<usize, Diagnostic> {
        let Item { name, spelling, lines, .. } = &self.items[index];
        let error = |complaint: &str| name.clone().error(format!("`{spelling}` {complaint}"));
        if let Some(&known) = self.firsts.get(&index) {
            return known.ok_or_else(|| error("calls itself through another function, which GLSL does not allow"));
        } else if depth > MAX_CALL_DEPTH {
            return Err(error(&format!("ends a chain of more than {MAX_CALL_DEPTH} calls")));
        }
        self.firsts.insert(index, None);
        let mut key = spelling.clone();
        for line in lines.as_ref().ok_or_else(|| error("is called, but has no body"))? {
            key += &resolve(&line.text, |other| {
                Ok(if other == index { MARK.into() } else { reference(self.first_copy(other, depth + 1)?) })
            })?;
        }
        let key = (std::sync::Arc::as_ptr(&name.file).addr(), name.range.start, key);
        let first = *self.by_text.entry(key).or_insert(index);
        self.firsts.insert(index, Some(first));
        Ok(first)
    }
}

/// A comment of either kind as line comments, since block comments nest in WGSL alone.
pub fn comment_lines(comment: &str) -> impl Iterator<Item = String> {
    let inside = comment.strip_prefix("/*").map_or(comment, |inside| inside.strip_suffix("*/").unwrap_or(inside));
    let inside = inside.trim();
    line_ranges(inside).filter(|_| !inside.is_empty()).map(|line| {
        let line = comment_text(inside[line].trim_end());
        if line.starts_with("//") { line } else { format!("// {line}").trim_end().to_owned() }
    })
}
