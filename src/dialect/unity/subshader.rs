//! This module chooses the SubShader that is drawn, and follows `UsePass` and `Fallback` to the passes that they name.

use std::rc::Rc;

use super::pragmas::Pragmas;
use super::project::ShaderIndex;
use super::shaderlab::{self, Language, Pass, Program, Shader, Step, SubShader, Tags};
use super::surface::{PassKind, Surface};
use super::{comments, fixed_function};
use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::files::SourceFiles;

/// A shader may refer to others this many times, with those that they refer to.
const MAX_REFERENCES: usize = 64;

/// Says when Unity draws a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightMode {
    Always,
    /// It gets all lights at once, for its vertices.
    Vertex,
    ForwardBase,
    ForwardAdd,
}

impl LightMode {
    /// Returns `None` for a pass that no forward camera draws, such as a ShadowCaster.
    fn of(tags: &Tags) -> Option<Self> {
        match tags.get("lightmode") {
            "" | "always" | "srpdefaultunlit" | "universal2d" => Some(Self::Always),
            "vertex" => Some(Self::Vertex),
            "forwardbase" | "universalforward" | "universalforwardonly" | "lightweightforward" => {
                Some(Self::ForwardBase)
            }
            "forwardadd" => Some(Self::ForwardAdd),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct DrawnPass {
    pub pass: Pass,
    pub light_mode: LightMode,
    pub program: Program,
    pub pragmas: Pragmas,
    /// This is set for a pass that a surface shader gives.
    pub surface: Option<(Rc<Surface>, PassKind)>,
}

pub enum DrawnStep {
    Pass(Box<DrawnPass>),
    Grab(Rc<str>, Place),
}

impl DrawnStep {
    pub fn pass(&self) -> Option<&DrawnPass> {
        if let Self::Pass(pass) = self { Some(pass) } else { None }
    }

    pub fn grabbed(&self) -> Option<Rc<str>> {
        if let Self::Grab(texture, _) = self { Some(texture.clone()) } else { None }
    }
}

/// Says why a SubShader is not drawn.
enum Refusal {
    /// Unity would pass it over on a device like ours.
    Unsupported(Diagnostic),
    Broken(Diagnostic),
}

impl From<Diagnostic> for Refusal {
    fn from(problem: Diagnostic) -> Self {
        Self::Broken(problem)
    }
}

struct Chooser<'a, 'b> {
    files: &'a mut SourceFiles<'b>,
    index: ShaderIndex,
    references: usize,
    /// Unless the shader's comments set the scene's lights, there is only one.
    sets_lights: bool,
}

/// Returns what the first SubShader that can be drawn does, in order.
pub fn drawn_steps(shader: &Shader, files: &mut SourceFiles) -> Result<Vec<DrawnStep>, Diagnostic> {
    let index = ShaderIndex::around(&files.root.path);
    let sets_lights = ["light", "over"].iter().any(|word| comments::find(&shader.comments, word).is_some());
    Chooser { files, index, references: 0, sets_lights }.shader(shader)
}

impl Chooser<'_, '_> {
    fn shader(&mut self, shader: &Shader) -> Result<Vec<DrawnStep>, Diagnostic> {
        let mut first_refusal = None;
        for subshader in &shader.subshaders {
            match self.subshader(subshader) {
                Ok(steps) if steps.iter().any(|step| step.pass().is_some()) => {
                    let passed_over =
                        first_refusal.map(|problem: Diagnostic| problem.note("a later SubShader is drawn"));
                    self.files.warnings.extend(passed_over.map(Diagnostic::into_warning));
                    return Ok(steps);
                }
                Ok(_) => {}
                Err(Refusal::Unsupported(problem)) => first_refusal = first_refusal.or(Some(problem)),
                Err(Refusal::Broken(problem)) => return Err(problem),
            }
        }
        let fallback = shader.fallback.as_ref().map(|name| self.named(name.text(), name)).transpose()?.flatten();
        match (fallback, first_refusal) {
            (Some(fallback), refusal) => {
                self.files.warnings.extend(refusal.map(|it| it.note("the Fallback is drawn").into_warning()));
                self.shader(&fallback)
            }
            (None, Some(problem)) => Err(problem),
            (None, None) => Err(nothing_to_draw(shader)),
        }
    }

    fn subshader(&mut self, subshader: &SubShader) -> Result<Vec<DrawnStep>, Refusal> {
        if subshader.tags.get("renderpipeline").starts_with("hd") {
            let problem = subshader.place.clone().error("the High Definition Render Pipeline is not supported");
            return Err(Refusal::Unsupported(problem));
        }
        let mut passes = Vec::new();
        let mut steps = Vec::new();
        for step in &subshader.steps {
            match step {
                Step::Pass(pass) => passes.push((**pass).clone()),
                Step::Use(name) => self.used_passes(name, &mut passes)?,
                Step::Grab(texture, place) => steps.push(DrawnStep::Grab(texture.clone(), place.clone())),
            }
            for pass in passes.drain(..) {
                // A 2D renderer draws its own pass in place of the forward one.
                let is_replaced = pass.tags.get("lightmode") == "universal2d" && has_forward_pass(subshader);
                if let Some(light_mode) = LightMode::of(&pass.tags).filter(|_| !is_replaced) {
                    let passes = self.forward_passes(drawn(pass, light_mode)?)?;
                    steps.extend(passes.into_iter().map(|pass| DrawnStep::Pass(Box::new(pass))));
                }
            }
        }
        Ok(steps)
    }

    /// Returns the passes that a surface shader's program stands for. Any other pass stays as it is.
    fn forward_passes(&mut self, drawn: DrawnPass) -> Result<Vec<DrawnPass>, Diagnostic> {
        let Some(words) = drawn.pragmas.line("surface") else { return Ok(vec![drawn]) };
        let surface = Rc::new(Surface::read(words, &mut self.files.warnings)?);
        let mut kinds = vec![(PassKind::Base, LightMode::ForwardBase)];
        if self.sets_lights && !surface.has("noforwardadd") {
            kinds.push((PassKind::Add, LightMode::ForwardAdd));
        }
        let mut program = drawn.program;
        program.code.insert(0, surface.preamble());
        let passes = kinds.into_iter().map(|(kind, light_mode)| {
            let mut pass = drawn.pass.clone();
            surface.set_state(kind, &mut pass.state);
            let pragmas = Pragmas::of(&program.code);
            DrawnPass { pass, light_mode, program: program.clone(), pragmas, surface: Some((surface.clone(), kind)) }
        });
        Ok(passes.collect())
    }

    /// Adds the passes that a `UsePass` names, from the first SubShader that has any.
    fn used_passes(&mut self, path: &Place, passes: &mut Vec<Pass>) -> Result<(), Refusal> {
        let (shader_name, pass_name) = path.text().rsplit_once('/').unwrap_or(("", path.text()));
        // These are nearly always taken from Unity's own shaders, and are never drawn here.
        if ["ShadowCaster", "ShadowCollector", "Meta", "DepthOnly", "DepthNormals"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(pass_name))
        {
            return Ok(());
        }
        let missing = || path.clone().error(format!("cannot find the shader `{shader_name}` in this project"));
        let shader = self.named(shader_name, path)?.ok_or_else(|| Refusal::Unsupported(missing()))?;
        let named_in = |subshader: &SubShader| -> Vec<Pass> {
            let all =
                subshader.steps.iter().filter_map(|step| if let Step::Pass(pass) = step { Some(pass) } else { None });
            all.filter(|pass| is_named(pass, pass_name)).map(|pass| (**pass).clone()).collect()
        };
        let found = shader.subshaders.iter().map(named_in).find(|found| !found.is_empty());
        let unnamed = || path.clone().error(format!("`{shader_name}` has no pass called `{pass_name}`"));
        passes.extend(found.ok_or_else(unnamed)?);
        Ok(())
    }

    fn named(&mut self, name: &str, asker: &Place) -> Result<Option<Shader>, Diagnostic> {
        self.references += 1;
        if self.references > MAX_REFERENCES {
            return Err(asker.clone().error(format!("shaders refer to each other more than {MAX_REFERENCES} times")));
        }
        let Some(path) = self.index.find(name) else { return Ok(None) };
        self.files.open(&path, asker)?.as_ref().map(shaderlab::parse).transpose()
    }
}

/// Unity calls the passes that it generates for a surface shader `FORWARD`.
fn is_named(pass: &Pass, name: &str) -> bool {
    let is_surface = || pass.program.as_ref().is_some_and(|it| Pragmas::of(&it.code).line("surface").is_some());
    pass.name.as_ref().is_some_and(|own| own.text().eq_ignore_ascii_case(name))
        || name.eq_ignore_ascii_case("FORWARD") && is_surface()
}

fn has_forward_pass(subshader: &SubShader) -> bool {
    let is_forward = |pass: &Pass| LightMode::of(&pass.tags) == Some(LightMode::ForwardBase);
    subshader.steps.iter().any(|step| matches!(step, Step::Pass(pass) if is_forward(pass)))
}

fn drawn(pass: Pass, light_mode: LightMode) -> Result<DrawnPass, Refusal> {
    let (program, light_mode) = match &pass.program {
        Some(program) => (program.clone(), light_mode),
        None => (fixed_function::program(&pass)?, LightMode::Vertex),
    };
    if program.language == Language::Glsl {
        return Err(Refusal::Unsupported(program.place.error("a `GLSLPROGRAM` is not supported; only HLSL is")));
    }
    let pragmas = Pragmas::of(&program.code);
    if let Some([stage, ..]) = ["geometry", "hull", "domain"].iter().find_map(|stage| pragmas.line(stage)) {
        let problem = stage.error(format!("WebGPU has no {} stage, so this pass cannot be drawn", stage.text));
        return Err(Refusal::Unsupported(problem));
    }
    Ok(DrawnPass { pass, light_mode, program, pragmas, surface: None })
}

fn nothing_to_draw(shader: &Shader) -> Diagnostic {
    match &shader.fallback {
        Some(name) => name
            .clone()
            .error(format!("the shader has no pass to draw, and its Fallback `{}` is not in this project", name.text())),
        None => shader.name.clone().error("the shader has no pass that a forward camera draws"),
    }
    .note("a pass is drawn if its LightMode is ForwardBase, ForwardAdd, UniversalForward, Vertex or Always, or it has none")
}
