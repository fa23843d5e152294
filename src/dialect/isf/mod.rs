//! This module translates the Interactive Shader Format: GLSL under a JSON header that lists its inputs and passes.
//!
//! The header becomes GLSL declarations with annotations, which stand before the user's code in each pass.

mod branches;
mod built_ins;
mod functions;
mod header;
mod inputs;
mod parameters;
pub mod signs;
mod targets;

use std::path::{Path, PathBuf};

use self::branches::SharedCode;
use self::built_ins::Stage;
use self::functions::KeptFunctions;
use self::header::Node;
use self::inputs::Inputs;
use self::targets::Target;
use super::c_like::{self, Channel, ChannelSource, GlslPass, PassCode};
use super::files::{SourceFiles, whole};
use super::lex::{self, Kind, Token};
use super::output::WgslOutput;
use crate::diagnostic::{Diagnostic, Place};

/// A filter lies over this until it is given a picture.
const FIRST_BACKDROP: &str = "<street>";
/// The code of all passes together may have this many tokens.
const MAX_TOKENS: usize = 1_000_000;

fn vertex_shader_of(path: &Path) -> PathBuf {
    path.with_extension(if path.extension().is_some_and(|ending| ending == "FS") { "VS" } else { "vs" })
}

/// Returns the shader that `path` would be the vertex shader of.
pub fn fragment_shader_of(path: &Path) -> Option<PathBuf> {
    ["fs", "FS"].map(|ending| path.with_extension(ending)).into_iter().find(|shader| vertex_shader_of(shader) == path)
}

pub fn translate(files: &mut SourceFiles, output: &mut WgslOutput) -> Result<(), Diagnostic> {
    let start = files.start();
    let comment = signs::find_header(&files.root.text).map(|comment| files.root.place(comment));
    let header = comment.as_ref().map_or_else(|| Ok(Node::null(start.clone())), Node::read)?;
    let mut inputs = Inputs::read(&header, files)?;
    let targets = targets::read(&header, &inputs.scalars)?;
    for Target { name, .. } in targets.iter().flatten() {
        inputs.channels.insert(name.clone(), Channel::new(ChannelSource::Buffer(name.clone())));
    }
    let mut fragment = preprocess(&whole(&files.root), &inputs, files)?;
    fragment.retain(|token| Some(&token.place) != comment.as_ref());
    let vertex_file =
        files.open(&vertex_shader_of(&files.root.path), &start)?.filter(|file| file.path != start.file.path);
    let vertex = vertex_file.map(|file| preprocess(&whole(&file), &inputs, files)).transpose()?;
    let vertex = vertex.filter(|code| code.iter().any(|token| token.kind != Kind::Comment));
    files.warnings.extend(unset_varying(&fragment, vertex.as_deref().unwrap_or_default()));
    if targets.len() * (inputs.declarations.len() + fragment.len() + vertex.as_ref().map_or(0, Vec::len)) > MAX_TOKENS {
        return Err(header.error(format!("the passes together have more than the limit of {MAX_TOKENS} tokens")));
    }

    describe(&header, &inputs, output);
    let sound_passes = std::mem::take(&mut inputs.sound_passes);
    let shader = Shader { inputs, fragment: SharedCode::new(fragment), vertex: vertex.map(SharedCode::new), start };
    let passes = sound_passes.into_iter().chain(shader.passes(&targets)).collect();
    let warnings = c_like::translate(passes, &shader.start, output).map_err(suggest_built_in)?;
    files.warnings.extend(warnings);
    Ok(())
}

fn preprocess(text: &Place, inputs: &Inputs, files: &mut SourceFiles) -> Result<Vec<Token>, Diagnostic> {
    let mut code = PassCode::default();
    built_ins::define(&mut code, inputs.channels.keys(), &files.start())?;
    code.add(text, files, 0)?;
    Ok(built_ins::without_own_declarations(code.tokens))
}

/// Writes the comments that speak for the whole file.
fn describe(header: &Node, inputs: &Inputs, output: &mut WgslOutput) {
    for (key, before, after) in [("DESCRIPTION", "", ""), ("CREDIT", "(credit: ", ")")] {
        if let Some(text) = header.get(key).filter(|text| !text.spelling().trim().is_empty()) {
            output.describe(&format!("{before}{}{after}", text.spelling().trim()), &text.place);
        }
    }
    if let Some(name) = &inputs.filtered {
        output.write(&format!("//! @over({FIRST_BACKDROP})\n"), name);
    }
}

/// Warns of the first varying that the vertex shader does not name, as when the `.vs` file was not copied along.
fn unset_varying(fragment: &[Token], vertex: &[Token]) -> Option<Diagnostic> {
    let set: std::collections::HashSet<&str> = vertex.iter().map(|token| &*token.text).collect();
    let [_, _, name, _] = fragment.array_windows().find(|[storage, _, name, end]| {
        (storage.is("varying") || storage.is("in"))
            && (end.is(";") || end.is("["))
            && (storage.is("varying") || storage.breaks > 0)
            && !set.contains(&*name.text)
    })?;
    let file = vertex_shader_of(&name.place.file.path);
    let warning = name.place.clone().warning(format!("no vertex shader sets `{}`", name.text));
    Some(warning.note(format!("it would be in `{}`", file.file_name().unwrap_or_default().display())))
}

/// The translator knows only those of ISF's names that the code uses, so it cannot suggest the others.
fn suggest_built_in(problem: Diagnostic) -> Diagnostic {
    let word = problem.place().text().to_owned();
    let is_unknown =
        problem.message.ends_with("is not declared") || problem.message.starts_with("there is no function");
    if !is_unknown || crate::diagnostic::closest(&word, built_ins::names()).is_none() {
        return problem;
    }
    problem.place().clone().error(problem.message.clone()).suggest(&word, built_ins::names())
}

/// Ports from Shadertoy, which ignores alpha, may set `gl_FragColor.rgb` alone. Their picture is then opaque.
fn sets_alpha(code: &[Token]) -> bool {
    let mut uses = code.array_windows::<3>().filter(|[name, ..]| name.is("gl_FragColor")).peekable();
    let may_set_it = |[_, next, letters]: &[Token; 3]| match &*next.text {
        "." => letters.text.contains(['a', 'w', 'q']),
        "=" | "+=" | "-=" | "[" | "," | ")" => true,
        _ => false,
    };
    uses.peek().is_none() || uses.any(may_set_it)
}

struct Shader {
    inputs: Inputs,
    fragment: SharedCode,
    vertex: Option<SharedCode>,
    start: Place,
}

impl Shader {
    /// The last pass is the picture. An earlier one without a target would leave nothing, and is left out.
    fn passes(&self, targets: &[Option<Target>]) -> Vec<(GlslPass, PassCode)> {
        let mut passes = Vec::new();
        let mut functions = KeptFunctions::default();
        for (index, target) in targets.iter().enumerate() {
            let code = self.fragment.of_pass(index);
            let code = match target {
                _ if targets.len() == 1 => code,
                _ if index + 1 == targets.len() => functions.called_and_remaining(code),
                Some(_) => functions.called(code),
                None => continue,
            };
            passes.push(self.pass(index, target.as_ref(), code));
        }
        if let Some(Some(last)) = targets.last() {
            let text = format!("void main() {{ gl_FragColor = IMG_THIS_PIXEL({}); }}", last.name);
            let code = self.complete(lex::tokens_at(&text, &last.place), Stage::FragmentAlone, 0);
            passes.push((self.on_screen(), PassCode::of(code)));
        }
        passes
    }

    fn on_screen(&self) -> GlslPass {
        GlslPass {
            blends: true,
            // What a filter makes transparent must not show the picture that it was given.
            clears: self.inputs.filtered.is_some(),
            channels: self.inputs.channels.clone(),
            ..GlslPass::new(None, &self.start)
        }
    }

    fn pass(&self, index: usize, target: Option<&Target>, code: Vec<Token>) -> (GlslPass, PassCode) {
        let moves_corners = self.vertex.iter().flat_map(SharedCode::tokens).any(|token| token.is("gl_Position"));
        let mut pass = match target {
            None => self.on_screen(),
            Some(Target { name, place, buffer }) => GlslPass {
                buffer: buffer.clone(),
                buffer_place: Some(place.clone()),
                clears: moves_corners,
                channels: self.inputs.channels.clone(),
                ..GlslPass::new(Some(name.clone()), place)
            },
        };
        pass.vertex =
            self.vertex.as_ref().map(|code| PassCode::of(self.complete(code.of_pass(index), Stage::Vertex, index)));
        let stage = if self.vertex.is_some() { Stage::AfterVertex } else { Stage::FragmentAlone };
        pass.blends &= sets_alpha(&code);
        (pass, PassCode::of(self.complete(code, stage, index)))
    }

    /// Puts the inputs and the built-ins before `code`.
    fn complete(&self, code: Vec<Token>, stage: Stage, index: usize) -> Vec<Token> {
        let built_ins = built_ins::declarations(&code, stage, index, &self.start);
        self.inputs.declarations.iter().cloned().chain(built_ins).chain(code).collect()
    }
}
