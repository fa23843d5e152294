//! This module looks up WGSL's own names in `glossary.txt`, which gives the forms of each and a sentence about it.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::answers::Kind;
use crate::semantics::Shape;
use crate::syntax::token::leading_word;

/// Says where a name can stand. Each is a heading in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    Function,
    Type,
    Statement,
    Declaration,
    Literal,
    Attribute,
    BuiltinValue,
    Interpolation,
    Sampling,
    AddressSpace,
    AccessMode,
    Extension,
    /// An effect cannot use these, so they are explained but never offered.
    Unsupported,
}

impl Section {
    const HEADINGS: [(&str, Self); 13] = [
        ("functions", Self::Function),
        ("types", Self::Type),
        ("statements", Self::Statement),
        ("declarations", Self::Declaration),
        ("literals", Self::Literal),
        ("attributes", Self::Attribute),
        ("built-in values", Self::BuiltinValue),
        ("interpolation", Self::Interpolation),
        ("sampling", Self::Sampling),
        ("address spaces", Self::AddressSpace),
        ("access modes", Self::AccessMode),
        ("extensions", Self::Extension),
        ("unsupported", Self::Unsupported),
    ];

    /// These hold the names that stand by themselves in code.
    pub const OUTSIDE_ATTRIBUTES: &[Self] = &[
        Self::Function,
        Self::Type,
        Self::Statement,
        Self::Declaration,
        Self::Literal,
        Self::AddressSpace,
        Self::AccessMode,
        Self::Unsupported,
    ];

    pub fn kind(self) -> Kind {
        match self {
            Self::Function | Self::Unsupported => Kind::Function,
            Self::Type => Kind::Type,
            Self::Statement | Self::Declaration | Self::Literal => Kind::Keyword,
            Self::Attribute => Kind::Annotation,
            _ => Kind::Value,
        }
    }
}

pub struct Entry {
    pub name: &'static str,
    pub section: Section,
    /// These are its signatures, or the ways to write it.
    pub forms: Vec<&'static str>,
    pub summary: &'static str,
}

struct Glossary {
    /// The likeliest of a section come first.
    entries: Vec<Entry>,
    by_name: HashMap<(Section, &'static str), usize>,
}

static GLOSSARY: LazyLock<Glossary> = LazyLock::new(|| {
    let mut entries: Vec<Entry> = Vec::new();
    let mut section = Section::Function;
    let mut described = 0;
    for line in include_str!("glossary.txt").lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let name = leading_word(line.trim_start_matches('@'));
        if let Some(heading) = line.strip_prefix("# ") {
            section = Section::HEADINGS.iter().find(|known| known.0 == heading).expect("a known heading").1;
        } else if line.starts_with(' ') {
            entries[described..].iter_mut().for_each(|entry| entry.summary = line.trim());
            described = entries.len();
        } else if let Some(entry) = entries[described..].last_mut().filter(|entry| entry.name == name) {
            entry.forms.push(line);
        } else {
            entries.push(Entry { name, section, forms: vec![line], summary: "" });
        }
    }
    let by_name = entries.iter().enumerate().map(|(at, entry)| ((entry.section, entry.name), at)).collect();
    Glossary { entries, by_name }
});

pub fn section(section: Section) -> impl Iterator<Item = &'static Entry> {
    GLOSSARY.entries.iter().filter(move |entry| entry.section == section)
}

/// Finds `name` in the first of the `sections` that has it. A short form such as `vec3f` has the entry of `vec3`.
pub fn find(name: &str, sections: &[Section]) -> Option<&'static Entry> {
    let name = if matches!(Shape::named(name), Some((_, Some(_)))) { &name[..name.len() - 1] } else { name };
    let at = sections.iter().find_map(|&section| GLOSSARY.by_name.get(&(section, name)).copied())?;
    Some(&GLOSSARY.entries[at])
}

/// Tells whether WGSL itself declares this name, as a function, a type or an argument of a template.
pub fn is_predeclared(name: &str) -> bool {
    naga::keywords::wgsl::BUILTIN_IDENTIFIER_SET.contains(name) || Shape::named(name).is_some()
}

/// Tells whether a `<` after this name opens a template.
pub fn has_template(name: &str) -> bool {
    let entry = find(name, &[Section::Type, Section::Function, Section::Declaration]);
    entry.is_some_and(|entry| {
        entry.forms.iter().any(|form| form.strip_prefix(name).is_some_and(|it| it.starts_with('<')))
    })
}

/// Returns the texel formats of storage textures, which naga lists among its built-in names.
pub fn texel_formats() -> impl Iterator<Item = &'static str> {
    let is_format = |name: &&str| {
        name.starts_with(['r', 'b']) && ["norm", "int", "float"].iter().any(|ending| name.ends_with(ending))
    };
    naga::keywords::wgsl::BUILTIN_IDENTIFIERS.iter().copied().filter(is_format)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_that_naga_predeclares_is_explained_in_a_sentence() {
        let is_explained =
            |name: &&str| find(name, Section::OUTSIDE_ATTRIBUTES).is_some() || texel_formats().any(|it| it == *name);
        let names = naga::keywords::wgsl::BUILTIN_IDENTIFIERS.iter().copied();
        assert_eq!(names.filter(|name| !is_explained(name)).collect::<Vec<_>>(), [""; 0]);
        for entry in &GLOSSARY.entries {
            assert!(entry.summary.ends_with('.'), "{}", entry.name);
        }
        assert_eq!(GLOSSARY.by_name.len(), GLOSSARY.entries.len());
    }

    #[test]
    fn no_function_or_type_is_made_up() {
        for entry in section(Section::Function).chain(section(Section::Type)) {
            assert!(naga::keywords::wgsl::BUILTIN_IDENTIFIERS.contains(&entry.name), "{}", entry.name);
        }
    }
}
