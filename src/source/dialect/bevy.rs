//! shadplay's 2D shaders, which are Bevy materials: `#import`, `#ifdef`, and the few things of Bevy's that they use.

use std::collections::HashSet;
use std::sync::Arc;

use super::conditions::Conditions;
use super::declarations::{mentions, needed, needed_text};
use super::files::{Files, whole};
use super::lex::{self, Kind, Token};
use super::output::Output;
use crate::diagnostic::{Diagnostic, File, Place};

const BEVY: &str = "\
struct VertexOutput {
    @builtin(position) position: vec4f,
    @location(0) world_position: vec4f,
    @location(1) world_normal: vec3f,
    @location(2) uv: vec2f,
}
alias MeshVertexOutput = VertexOutput;
struct FullscreenVertexOutput {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}
struct Globals {
    time: f32,
    delta_time: f32,
    frame_count: u32, // @bind(frame)
}
@group(0) @binding(101) var<uniform> globals: Globals;
struct View {
    viewport: vec4f, // @bind(viewport)
}
@group(0) @binding(100) var<uniform> view: View;
const PI = 3.141592653589793;
const PI_2 = 6.283185307179586;
const HALF_PI = 1.5707963267948966;
const E = 2.718281828459045;
";
const DEFINED: [&str; 4] = ["VERTEX_POSITIONS", "VERTEX_NORMALS", "VERTEX_UVS", "VERTEX_UVS_A"];

struct Importer<'a, 'b> {
    files: &'a mut Files<'b>,
    /// The text of every module, without its directives.
    modules: Output,
    seen: HashSet<String>,
    /// The names that are imported from Bevy itself.
    from_bevy: Vec<Token>,
}

pub fn translate(files: &mut Files, output: &mut Output) -> Result<(), Diagnostic> {
    let (root, start) = (files.root.clone(), files.start());
    let mut importer = Importer { files, modules: Output::default(), seen: HashSet::new(), from_bevy: Vec::new() };
    let (own, mut shader) = (importer.read(&root, 0)?, Output::default());
    let modules = importer.modules.finish(&root.path);
    for declaration in needed(&modules.text, &own.text) {
        shader.copy(modules.place(declaration.range));
        shader.gap(&start);
    }
    shader.copy(whole(&own));
    let prelude = needed_text(BEVY, &shader.text);
    let used: HashSet<&str> = mentions(&shader.text).map(|(name, _)| name).collect();
    let offered: HashSet<&str> = mentions(BEVY).map(|(name, _)| name).collect();
    if let Some(name) =
        importer.from_bevy.iter().find(|name| used.contains(&*name.text) && !offered.contains(&*name.text))
    {
        let problem = name.error(format!("Bevy's `{}` is not available here", name.text));
        return Err(problem.note("there are `VertexOutput`, `FullscreenVertexOutput`, `View`, `globals` and `PI`"));
    }
    output.write(&format!("//! @linear\n\n{prelude}"), &start);
    output.gap(&start);
    output.copy(whole(&shader.finish(&root.path)));
    Ok(())
}

impl Importer<'_, '_> {
    fn read(&mut self, file: &Arc<File>, depth: usize) -> Result<Arc<File>, Diagnostic> {
        let (mut output, mut conditions) = (Output::default(), Conditions::default());
        let (mut tokens, mut copied) = (lex::tokens(&whole(file)).peekable(), 0);
        while let Some(token) = tokens.next() {
            let (range, was_active) = (token.place.range.clone(), conditions.is_active());
            let is_pointer = token.is("mouse_pos") && tokens.peek().is_some_and(|next| next.is(":"));
            if !token.is("#") && !is_pointer {
                continue;
            } else if was_active {
                output.copy(file.place(copied..range.start));
            }
            if is_pointer {
                output.write(if was_active { "mouse_pos /* @bind(centered_mouse) */" } else { "" }, &token.place);
                copied = range.end;
                continue;
            }
            let (is_value, mut open) = (tokens.peek().is_some_and(|next| next.is("{")), 0);
            let mut words: Vec<Token> = Vec::new();
            while let Some(word) =
                tokens.next_if(|next| open > 0 || next.breaks == 0 && (!is_value || words.is_empty()))
            {
                open += i32::from(word.is("{")) - i32::from(word.is("}"));
                words.push(word);
            }
            copied = words.last().map_or(range.end, |last| last.place.range.end);
            let line = file.place(range.start..copied);
            words.retain(|word| word.kind != Kind::Comment);
            // `#else ifdef` is one directive.
            let name = match &words[..] {
                [first, _, ..] if first.is("else") => "elif",
                words => words.first().map_or("", |first| &first.text),
            };
            let holds = || Ok(words.last().is_some_and(|last| DEFINED.contains(&&*last.text)));
            match name {
                _ if conditions.follow(name, &line, holds)? || !was_active => {}
                "{" if words.get(1).is_some_and(|value| value.is("MATERIAL_BIND_GROUP")) => output.write("3", &line),
                "import" => self.import(&words[1..], &line, depth)?,
                "define_import_path" => {}
                _ => return Err(line.clone().error(format!("`{}` is not supported", line.text().trim()))),
            }
        }
        conditions.finish()?;
        output.copy(file.place(copied..file.text.len()));
        Ok(output.finish(&file.path))
    }

    fn import(&mut self, words: &[Token], line: &Place, depth: usize) -> Result<(), Diagnostic> {
        if let Some(word) = words.iter().find(|word| word.is("as")) {
            return Err(word.error("`as` is not supported in an `#import`"));
        } else if words.first().is_some_and(|first| first.text.starts_with("bevy_")) {
            let is_item =
                |at: usize| words[at].kind == Kind::Word && words.get(at + 1).is_none_or(|next| !next.is(":"));
            self.from_bevy.extend((1..words.len()).filter(|&at| is_item(at)).map(|at| words[at].clone()));
            return Ok(());
        }
        // The module's path ends somewhere in `a::b::c`, and its file may lack the first part.
        let path = words.iter().enumerate().take_while(|(at, word)| *at == 0 || !word.after_space && !word.is("{"));
        let parts: Vec<&str> =
            path.map(|(_, word)| word.unquoted().unwrap_or(&word.text)).filter(|part| *part != ":").take(8).collect();
        let spans = (1..=parts.len()).rev().take(2).flat_map(|end| (0..end).map(move |start| start..end));
        let names: Vec<String> =
            spans.map(|span| format!("{}.wgsl", parts[span].join("/").trim_end_matches(".wgsl"))).collect();
        if names.is_empty() {
            return Err(line.clone().error("`#import` needs the path of a module"));
        }
        let module = self.files.find(&names, &["src", "assets"], line, depth)?.ok_or_else(|| {
            let problem = line.clone().error(format!("cannot find the module of `{}`", parts.join("::")));
            problem.note("it is not part of shaderlive: name the folder that holds its .wgsl file with `--include-dir`")
        })?;
        if self.seen.insert(module.path.display().to_string()) {
            let text = self.read(&module, depth + 1)?;
            self.modules.copy(whole(&text));
            self.modules.gap(line);
        }
        Ok(())
    }
}
