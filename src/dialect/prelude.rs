//! This module picks the part of a host's prelude that a shader needs.

use std::collections::HashSet;

use crate::syntax::{DeclarationText, Tree, declarations, reachable};

/// Returns the declarations of `prelude` that `shader` uses, however indirectly, and does not have itself.
/// `also` names those that are wanted even if the shader never mentions them.
pub fn needed<'a>(prelude: &'a str, shader: &Tree, also: &[&str]) -> Vec<DeclarationText<'a>> {
    let own: HashSet<&str> = shader.declarations.iter().map(|declaration| shader.text_of(declaration.name)).collect();
    let mut offered = declarations(&Tree::parse(prelude));
    offered.retain(|declaration| !own.contains(declaration.name));
    let references = shader.references().into_iter().map(|name| shader.text_of(name));
    let mut used = reachable(&offered, references.chain(also.iter().copied()));
    // Removing each name keeps only the first declaration of it.
    offered.retain(|declaration| used.remove(declaration.name));
    offered
}

/// Returns the text of what [`needed`] finds, with a blank line before each declaration of several lines.
pub fn needed_text(prelude: &str, shader: &Tree, also: &[&str]) -> String {
    let mut text = String::new();
    for declaration in needed(prelude, shader, also) {
        let own = &prelude[declaration.range];
        if own.contains('\n') && !text.is_empty() {
            text.push('\n');
        }
        text.push_str(own);
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shader_gets_what_it_uses_and_lacks() {
        let prelude = "const a = b;\nconst b = 1;\nconst c = d;\nconst d = 2;\nconst e = 3;\n";
        let shader = Tree::parse("const c = a; fn f() { _ = c; }");
        assert_eq!(needed_text(prelude, &shader, &["e"]), "const a = b;\nconst b = 1;\nconst e = 3;\n");
    }
}
