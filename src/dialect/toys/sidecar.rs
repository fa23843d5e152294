//! This module reads the JSON beside a compute.toys shader: its sliders, textures and author.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, File};
use crate::dialect::files::{SourceFiles, mention};
use crate::files::{json, number};
use crate::syntax::token::leading_word;
use crate::syntax::{ExpressionKind, Span, Tree};

#[derive(Default)]
pub struct Sidecar {
    /// This has the annotations of each uniform, by its name.
    uniforms: IndexMap<String, String>,
    pub textures: [String; 2],
    pub float32: bool,
    pub credit: Option<String>,
}

impl Sidecar {
    pub fn read(files: &mut SourceFiles) -> Result<Self, Diagnostic> {
        let path = files.root.path.clone();
        let names = ["json", "JSON"].map(|ending| [path.with_added_extension(ending), path.with_extension(ending)]);
        let found = names.as_flattened().iter().find_map(|name| files.open_sidecar(name).transpose()).transpose()?;
        let Some(file) = found else { return Ok(Self::default()) };
        let json = json::value(&file)?;
        let body = json.get("body").unwrap_or(&json);
        let mut uniforms = IndexMap::new();
        for uniform in body["uniforms"].as_array().into_iter().flatten() {
            let name = uniform["name"].as_str().unwrap_or_default().trim();
            if name.is_empty() || leading_word(name) != name || name.starts_with(|c: char| c.is_ascii_digit()) {
                return Err(
                    mention(&file, &uniform["name"].to_string()).error("a uniform's `name` must be a name in WGSL")
                );
            }
            let number = |key: &str, default: f64| {
                let given = &uniform[key];
                let spelled = uniform[key].to_string();
                given.as_f64().or(given.is_null().then_some(default)).ok_or_else(|| {
                    let message = format!("the `{key}` of `{name}` must be a number{}", number::advice(&spelled));
                    mention(&file, &spelled).error(message)
                })
            };
            let from = number("minRange", 0.0)?;
            let to = number("maxRange", 1.0)?;
            let range = if from == to { String::new() } else { format!("@range({}, {}) ", from.min(to), from.max(to)) };
            uniforms.insert(name.to_owned(), format!("{range}@default({})", number("value", 0.0)?));
        }
        let credit = json["name"].as_str().map(|name| {
            let by = json["profile"]["username"].as_str().map(|author| format!(", by {author}"));
            let address = json["id"].as_u64().map(|id| format!(": https://compute.toys/view/{id}"));
            [Some(name.to_owned()), by, address].into_iter().flatten().collect()
        });
        let textures = [0, 1].map(|index| body["textures"][index]["img"].as_str().unwrap_or_default().to_owned());
        Ok(Self { uniforms, textures, float32: body["float32Enabled"] == true, credit })
    }

    /// Declares `custom`. Code that was copied without its sidecar still gets a slider for each member that it uses.
    pub fn custom(&self, body: &Arc<File>, tree: &Tree, files: &mut SourceFiles) -> String {
        let mut uniforms = self.uniforms.clone();
        let members_used = if self.uniforms.is_empty() { custom_members(tree) } else { Vec::new() };
        for (base, name) in members_used {
            if uniforms.insert(name.to_owned(), "@range(0, 1) @default(0.5)".into()).is_none() && uniforms.len() == 1 {
                let warning =
                    body.place(base.range()).warning("no sidecar gives the values of `custom`, so each starts at 0.5");
                files.warnings.push(warning.note(format!("they are read from `{}.json`", files.root.path.display())));
            }
        }
        let members: String = uniforms.iter().map(|(name, notes)| format!("    {name}: f32, // {notes}\n")).collect();
        let members = if members.is_empty() { "    _dummy: f32,\n" } else { &members };
        format!("struct Custom {{\n{members}}}\n@group(0) @binding(5) var<uniform> custom: Custom;\n")
    }
}

/// Returns the place of `custom` and the member's name for each `custom.name`, in the order of the text.
fn custom_members<'a>(tree: &Tree<'a>) -> Vec<(Span, &'a str)> {
    let members = tree.expressions().filter_map(|id| match tree[id].kind {
        ExpressionKind::Member { base, name } => Some((tree[base].span, tree.text_of(name))),
        _ => None,
    });
    members.filter(|&(base, name)| tree.text_of(base) == "custom" && !name.is_empty()).collect()
}
