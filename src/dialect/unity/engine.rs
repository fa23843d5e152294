//! This module hands out the declarations of engine.wgsl and of the lighting library that it builds on.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::dialect::c_like::Type;
use crate::syntax::token::Tokens;
use crate::syntax::{DeclarationText, Tree, declarations, reachable};

/// Shaders often have variables of these names, which they keep, so the library's get a prefix.
const COMMON_NAMES: [&str; 7] = ["light", "lights", "shadow", "attenuation", "ambient", "incoming", "reflectance"];

static TEXT: LazyLock<String> = LazyLock::new(|| {
    let joined = concat!(include_str!("../../../shaders/lib/lighting.wgsl"), "\n", include_str!("engine.wgsl"));
    let mut text = joined.to_owned();
    let common = Tokens::new(joined).filter(|token| COMMON_NAMES.contains(&&joined[token.range.clone()]));
    for token in common.collect::<Vec<_>>().iter().rev() {
        text.insert_str(token.range.start, "scene_");
    }
    // The shader's own textures are in group 0.
    text.replace("@group(0)", "@group(3)")
});
static DECLARATIONS: LazyLock<Vec<DeclarationText<'static>>> = LazyLock::new(|| declarations(&Tree::parse(&TEXT)));

/// Records which declarations a translation uses.
#[derive(Default)]
pub struct Engine {
    used: BTreeSet<&'static str>,
}

fn declaration(name: &str) -> Option<&'static DeclarationText<'static>> {
    DECLARATIONS.iter().find(|declaration| declaration.name == name)
}

impl Engine {
    pub fn names() -> impl Iterator<Item = &'static str> {
        DECLARATIONS.iter().map(|declaration| declaration.name)
    }

    /// Notes the names that `code` uses, and returns it.
    pub fn using(&mut self, code: impl Into<String>) -> String {
        let code = code.into();
        let words = Tokens::new(&code).filter_map(|token| declaration(&code[token.range]));
        self.used.extend(words.map(|declaration| declaration.name));
        code
    }

    /// Returns the call that gives one of Unity's variables, and its type. `prefix` names a kind of pass.
    pub fn variable(&mut self, name: &str, prefix: &str) -> Option<(String, Type)> {
        let is_unitys = ["_", "unity_", "glstate_", "StandIn"].iter().any(|start| name.starts_with(start));
        let name = name.strip_prefix('_').unwrap_or(name);
        let found = [prefix, ""].iter().find_map(|prefix| declaration(&format!("host_{prefix}{name}")));
        let found = found.filter(|_| is_unitys)?;
        let ty = match TEXT[found.keyword..found.body?].split_once("() -> ")?.1.trim_end_matches([' ', '{']) {
            "vec3f" => Type::floats(3),
            "vec4f" => Type::floats(4),
            "mat4x4f" => Type::Matrix(4, 4),
            "array<vec4f, 8>" => Type::Array(Type::floats(4).into(), 8),
            _ => return None,
        };
        Some((self.using(format!("{}()", found.name)), ty))
    }

    /// Returns the body of a function that a stand-in only declares, with `$` for its name.
    pub fn function(&mut self, name: &str) -> Option<String> {
        let found = declaration(&format!("host_{name}")).filter(|_| name.starts_with("StandIn"))?;
        Some(self.using(TEXT[found.keyword..found.end].replacen(found.name, "$", 1)))
    }

    /// Returns all that is used, however indirectly. ForwardAdd leaves out `minor_lights`, which is WGSL.
    pub fn text(&self, minor_lights: &str) -> String {
        let needed = reachable(&DECLARATIONS, self.used.iter().copied());
        let declarations = DECLARATIONS.iter().filter(|declaration| needed.contains(declaration.name));
        let mut text: String = declarations.flat_map(|it| ["\n", &TEXT[it.range.clone()], "\n"]).collect();
        if needed.contains("host_minor_light") {
            text += &format!("\nfn host_minor_light_count() -> u32 {{\n    return u32({minor_lights});\n}}\n");
        }
        text
    }
}
