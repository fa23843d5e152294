//! This module reads the blocks of a `.shader` file: `Shader`, `Category`, `SubShader` and `Pass`.

use std::sync::Arc;

use super::cursor::{Cursor, Parsed};
use super::property::Property;
use super::state::State;
use super::syntax::{Language, Pass, Program, Shader, Step, SubShader, Tags};
use crate::diagnostic::{Diagnostic, File, Place};
use crate::dialect::lex::{Kind, Token};

const MAX_PROPERTIES: usize = 1024;
/// This counts each `SubShader`, `Category`, `Pass` and block of code in the file.
const MAX_BLOCKS: usize = 256;
const MAX_TAGS: usize = 64;
/// Each pass has a copy of the `CGINCLUDE` blocks, and of the comments above its SubShader.
const MAX_COPIED_BYTES: usize = 4 << 20;

/// These words open and close a block of code.
const CODE_BLOCKS: [(Language, &str, &str, &str); 3] = [
    (Language::Cg, "CGPROGRAM", "CGINCLUDE", "ENDCG"),
    (Language::Hlsl, "HLSLPROGRAM", "HLSLINCLUDE", "ENDHLSL"),
    (Language::Glsl, "GLSLPROGRAM", "GLSLINCLUDE", "ENDGLSL"),
];

/// Holds what a block hands down to the passes that follow in it.
#[derive(Clone, Default)]
struct Inherited {
    name: Option<Place>,
    comments: Vec<Place>,
    tags: Tags,
    state: State,
}

struct Parser {
    cursor: Cursor,
    includes: Vec<(Language, Place)>,
    blocks: usize,
}

pub fn parse(file: &Arc<File>) -> Parsed<Shader> {
    let mut parser = Parser { cursor: Cursor::new(file), includes: Vec::new(), blocks: 0 };
    parser.cursor.expect("Shader")?;
    let name = parser.cursor.string("the shader's name")?;
    let mut shader =
        Shader { name, comments: Vec::new(), properties: Vec::new(), subshaders: Vec::new(), fallback: None };
    parser.category(&mut shader, Inherited::default())?;
    let mut bytes = 0;
    for step in shader.subshaders.iter_mut().flat_map(|subshader| &mut subshader.steps) {
        let Step::Pass(pass) = step else { continue };
        // An include counts for every program of the file, wherever it stands.
        if let Some(Program { language, code, .. }) = &mut pass.program {
            let includes = parser.includes.iter().filter(|(own, _)| own == language);
            code.splice(..0, includes.map(|(_, code)| code.clone()));
        }
        let code = pass.program.iter().flat_map(|program| &program.code);
        bytes += code.chain(&pass.comments).map(|text| text.range.len()).sum::<usize>();
        if bytes > MAX_COPIED_BYTES {
            let message =
                format!("a shader's passes may have {} MiB in all, each with what it shares", MAX_COPIED_BYTES >> 20);
            return Err(pass.place.clone().error(message));
        }
    }
    Ok(Shader { comments: parser.cursor.file_comments, ..shader })
}

impl Parser {
    fn count_block(&mut self, opening: &Token) -> Parsed<()> {
        self.blocks += 1;
        if self.blocks > MAX_BLOCKS {
            return Err(
                opening.error(format!("a shader may have {MAX_BLOCKS} SubShaders, passes and programs at most"))
            );
        }
        Ok(())
    }

    /// Returns the next command of the block that `open` began, with the annotations above it.
    fn command(&mut self, open: &Token) -> Parsed<Option<(Token, Vec<Place>)>> {
        while self.cursor.take(";").is_some() {}
        if !self.cursor.is_inside(open)? {
            return Ok(None);
        }
        let comments = self.cursor.annotations_above();
        Ok(Some((self.cursor.expect_kind(Kind::Word, "a command of ShaderLab or `}`")?, comments)))
    }

    /// Reads the block of the `Shader` itself, or of a `Category` in it.
    fn category(&mut self, shader: &mut Shader, mut inherited: Inherited) -> Parsed<()> {
        let open = self.cursor.expect("{")?;
        self.count_block(&open)?;
        while let Some((word, comments)) = self.command(&open)? {
            match &*word.text.to_lowercase() {
                "properties" => self.properties(&mut shader.properties)?,
                "category" => self.category(shader, inherited.clone())?,
                "subshader" => {
                    shader.subshaders.push(self.subshader(&word, Inherited { comments, ..inherited.clone() })?)
                }
                "fallback" if self.cursor.take("Off").is_some() => {}
                "fallback" => shader.fallback = Some(self.cursor.string("a shader's name")?),
                "customeditor" | "customeditorforrenderpipeline" | "dependency" => {
                    while self.cursor.next_if(|token| token.kind == Kind::Text || token.is("=")).is_some() {}
                }
                _ => self.common(&word, &mut inherited, &["Properties", "SubShader", "Fallback", "CustomEditor"])?,
            }
        }
        Ok(())
    }

    fn properties(&mut self, properties: &mut Vec<Property>) -> Parsed<()> {
        let open = self.cursor.expect("{")?;
        while self.cursor.is_inside(&open)? {
            let property = Property::parse(&mut self.cursor)?;
            if properties.len() == MAX_PROPERTIES {
                return Err(property.name.error(format!("a shader may have {MAX_PROPERTIES} properties at most")));
            }
            properties.push(property);
            self.cursor.next_if(|token| token.is(";") || token.is(","));
        }
        Ok(())
    }

    fn subshader(&mut self, opening: &Token, mut inherited: Inherited) -> Parsed<SubShader> {
        self.count_block(opening)?;
        let open = self.cursor.expect("{")?;
        let mut steps = Vec::new();
        while let Some((word, comments)) = self.command(&open)? {
            let mut own = || {
                self.count_block(&word)?;
                Ok(Inherited { comments: [&inherited.comments[..], &comments].concat(), ..inherited.clone() })
            };
            steps.push(match &*word.text.to_lowercase() {
                "pass" => own().and_then(|own| self.pass(&word, own))?,
                "grabpass" => own().and_then(|_| self.grab(&word))?,
                "usepass" => Step::Use(own().and_then(|_| self.cursor.string("a shader's and a pass's name"))?),
                "cgprogram" | "hlslprogram" => {
                    let own = own()?;
                    own.into_pass(&word, self.program(&word)?)
                }
                _ => {
                    self.common(&word, &mut inherited, &["Pass", "GrabPass", "UsePass", "CGPROGRAM", "HLSLPROGRAM"])?;
                    continue;
                }
            });
        }
        Ok(SubShader { place: opening.place.clone(), tags: inherited.tags, steps })
    }

    fn pass(&mut self, opening: &Token, mut own: Inherited) -> Parsed<Step> {
        let open = self.cursor.expect("{")?;
        let mut program = None;
        while let Some((word, _)) = self.command(&open)? {
            if let Some(found) = self.program(&word)? {
                program = Some(found);
            } else {
                self.common(&word, &mut own, &["CGPROGRAM", "HLSLPROGRAM"])?;
            }
        }
        Ok(own.into_pass(opening, program))
    }

    fn grab(&mut self, opening: &Token) -> Parsed<Step> {
        let open = self.cursor.expect("{")?;
        let mut texture = "_GrabTexture".into();
        while self.cursor.is_inside(&open)? {
            if self.cursor.take("Name").is_some() {
                self.cursor.string("the pass's name")?;
            } else if self.cursor.take("Tags").is_some() {
                self.tags(&mut Tags::default())?;
            } else {
                texture = self.cursor.string("a texture's name")?.text().into();
            }
        }
        Ok(Step::Grab(texture, opening.place.clone()))
    }

    /// Reads the program that `word` opens, if it opens one.
    fn program(&mut self, word: &Token) -> Parsed<Option<Program>> {
        let block = CODE_BLOCKS.iter().find(|(_, program, ..)| word.text.eq_ignore_ascii_case(program));
        let Some(&(language, _, _, end)) = block else { return Ok(None) };
        Ok(Some(Program { language, place: word.place.clone(), code: vec![self.cursor.code(word, end)?] }))
    }

    /// Reads a command that any block may have. `others` are those of this kind of block, for advice.
    fn common(&mut self, word: &Token, inherited: &mut Inherited, others: &[&'static str]) -> Parsed<()> {
        if let Some(&(language, _, _, end)) = CODE_BLOCKS.iter().find(|(_, _, include, _)| word.is(include)) {
            self.count_block(word)?;
            self.includes.push((language, self.cursor.code(word, end)?));
            return Ok(());
        }
        match &*word.text.to_lowercase() {
            "name" => self.cursor.string("the pass's name").map(|name| inherited.name = Some(name)),
            "tags" => self.tags(&mut inherited.tags),
            "lod" => self.cursor.number().map(drop),
            "packagerequirements" => self.cursor.block().map(drop),
            _ if inherited.state.read(word, &mut self.cursor)? => Ok(()),
            _ => Err(unknown_command(word, others)),
        }
    }

    fn tags(&mut self, tags: &mut Tags) -> Parsed<()> {
        let open = self.cursor.expect("{")?;
        while self.cursor.is_inside(&open)? {
            let key = self.cursor.string("a tag's name")?;
            self.cursor.expect("=")?;
            let value = self.cursor.string("the tag's value")?;
            tags.0.insert(key.text().trim().to_lowercase(), value.text().trim().to_lowercase());
            if tags.0.len() > MAX_TAGS {
                return Err(key.error(format!("a pass may have {MAX_TAGS} tags at most")));
            }
            self.cursor.take(",");
        }
        Ok(())
    }
}

impl Inherited {
    fn into_pass(self, opening: &Token, program: Option<Program>) -> Step {
        let Self { name, comments, tags, state } = self;
        Step::Pass(Box::new(Pass { place: opening.place.clone(), name, comments, tags, state, program }))
    }
}

fn unknown_command(word: &Token, others: &[&'static str]) -> Diagnostic {
    let known = others.iter().copied().chain(State::COMMANDS).chain(["Name", "Tags", "CGINCLUDE", "HLSLINCLUDE"]);
    word.error(format!("ShaderLab has no command `{}` here", word.text)).suggest(&word.text, known)
}
