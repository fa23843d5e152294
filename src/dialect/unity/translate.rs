//! This module runs the steps that turn a Unity shader into an effect, and writes each pass's annotations.

use std::collections::HashSet;

use super::engine::Engine;
use super::host::{PARAMETER_NAMES, PassHost};
use super::preview::{self, Geometry, Preview};
use super::properties::{Properties, PropertyUses};
use super::shaderlab::{self, Field, Property, Shader, StateValue, UnityEnum};
use super::subshader::{self, DrawnPass, DrawnStep, LightMode};
use super::textures::{MAIN_TEXTURE, Textures};
use super::variants::{Keywords, Preprocessor, Variant};
use super::{comments, project, state};
use crate::diagnostic::Diagnostic;
use crate::dialect::c_like::{Line, Section, Stage, Stages, WgslModule, hlsl};
use crate::dialect::files::SourceFiles;
use crate::dialect::lex::Token;
use crate::dialect::output::{WgslOutput, quoted};
use crate::syntax::token::is_word;

pub fn translate(files: &mut SourceFiles, output: &mut WgslOutput) -> Result<(), Diagnostic> {
    let shader = shaderlab::parse(&files.root)?;
    let steps = subshader::drawn_steps(&shader, files)?;
    let warning_count = files.warnings.len();
    let has_keywords = steps.iter().filter_map(DrawnStep::pass).any(|it| it.pragmas.keyword_sets().next().is_some());
    *output = match write(&shader, &steps, Keywords::Switched, files) {
        // Unity compiles only the variants that are used, so a shader may ship with others that do not compile.
        Err(problem) if has_keywords => {
            files.warnings.truncate(warning_count);
            let written = write(&shader, &steps, Keywords::AtDefaults, files)?;
            let problem = problem.note("this is in another variant, so keywords stay at their defaults");
            files.warnings.push(problem.into_warning());
            written
        }
        result => result?,
    };
    Ok(())
}

fn write(
    shader: &Shader,
    steps: &[DrawnStep],
    keywords: Keywords,
    files: &mut SourceFiles,
) -> Result<WgslOutput, Diagnostic> {
    let passes: Vec<&DrawnPass> = steps.iter().filter_map(DrawnStep::pass).collect();
    let mut seen = HashSet::new();
    let properties: Vec<&Property> = shader.properties.iter().filter(|it| seen.insert(&it.name.text)).collect();
    let is_linear = comments::find(&shader.comments, "linear").is_some()
        || !preview::is_authored(&passes) && project::is_linear(&files.root.path, files.options);
    let minor_lights = minor_lights(&passes);
    let mut defines = Vec::from_iter((!is_linear).then_some("UNITY_COLORSPACE_GAMMA"));
    defines.extend(minor_lights.map(|_| "VERTEXLIGHT_ON"));
    let preprocessor = Preprocessor { properties: &properties, defines, keywords, pass_count: passes.len() };
    let variants = passes.iter().map(|pass| preprocessor.variants(pass, files)).collect::<Result<Vec<_>, _>>()?;

    let mut module = WgslModule::new(variants.iter().flatten().flat_map(|it| it.code.words()).collect(), files.start());
    let preview = Preview::of(shader, &passes, &module);
    let mut scene = preview.scene(&passes, &module);
    scene.extend(is_linear.then(|| "@linear".to_owned()));
    module.claim_names(Engine::names().chain(PARAMETER_NAMES));
    let mut writer = PassWriter {
        preview,
        properties: Properties::declare(&properties, &uses(&passes, &variants), &mut module),
        textures: Textures::new(&properties, steps.iter().filter_map(DrawnStep::grabbed).collect()),
        engine: Engine::default(),
        pass_count: passes.len(),
        shadow_caster: passes.iter().position(|drawn| may_cast_shadows(drawn)),
        module,
    };
    let draws_meshes = passes.iter().any(|drawn| preview.geometry(drawn) != Geometry::Screen);
    let is_wanted = |name: &str| draws_meshes || name != MAIN_TEXTURE;
    writer.textures.declare_properties(is_wanted, &mut writer.module, &mut writer.engine);

    let mut variants = variants.into_iter().enumerate();
    for step in steps {
        match step {
            DrawnStep::Grab(name, place) => writer.textures.grab(name, place, &mut writer.module, &mut writer.engine),
            DrawnStep::Pass(drawn) => {
                variants.next().map_or(Ok(()), |(number, own)| writer.pass(drawn, number, own))?
            }
        }
    }
    let PassWriter { mut module, engine, .. } = writer;
    module.add(Section::Helpers, module.own_lines(&engine.text(minor_lights.unwrap_or("0")), None));
    let mut output = heading(shader, &scene);
    files.warnings.extend(module.link(&mut output)?);
    Ok(output)
}

/// Writes the `//!` comments: the shader's name, the user's own, and what those leave to the `scene`.
fn heading(shader: &Shader, scene: &[String]) -> WgslOutput {
    let mut output = WgslOutput::default();
    output.describe(shader.name.text(), &shader.name);
    for comment in &shader.comments {
        output.copy(comment.clone());
        output.end_line(comment);
    }
    for annotation in scene.chunks(1).map(|one| comments::not_overruled(one, &shader.comments)) {
        if !annotation.is_empty() {
            output.write(&format!("//! {annotation}\n"), &shader.name);
        }
    }
    output.gap(&shader.name);
    output
}

/// Returns the `n` of a `@per_light(skip = n)`. Those lights are the ones that Unity hands to vertices.
fn minor_lights<'a>(passes: &[&'a DrawnPass]) -> Option<&'a str> {
    let annotation = passes.iter().find_map(|drawn| comments::find(&drawn.pass.comments, "per_light"))?;
    let count = annotation.split_once('=')?.1.trim_end_matches(')').trim();
    (!count.is_empty() && count.chars().all(is_word)).then_some(count)
}

/// An outline's shell would put the whole mesh in its shadow.
fn may_cast_shadows(drawn: &DrawnPass) -> bool {
    let state = &drawn.pass.state;
    state.fixed(Field::CULL) != UnityEnum::CullMode.number_of("Front").map(f64::from)
        && state.fixed(Field::DEPTH_WRITE) != Some(0.0)
}

fn uses(passes: &[&DrawnPass], variants: &[Vec<Variant>]) -> PropertyUses {
    let fields = passes.iter().flat_map(|drawn| &drawn.pass.state.fields);
    let in_state = fields.filter_map(|(field, value)| match value {
        StateValue::Property(name) => Some((name.text.clone(), field.kind())),
        StateValue::Fixed(_) => None,
    });
    let conditions = variants.iter().flat_map(|of_pass| &of_pass[0].conditions);
    PropertyUses { in_state: in_state.collect(), switches: conditions.map(|(switch, _)| switch.clone()).collect() }
}

struct PassWriter<'a> {
    module: WgslModule,
    preview: Preview,
    properties: Properties,
    textures: Textures<'a>,
    engine: Engine,
    pass_count: usize,
    /// This is the number of the one pass that casts the preview's shadow.
    shadow_caster: Option<usize>,
}

impl PassWriter<'_> {
    fn pass(&mut self, drawn: &DrawnPass, number: usize, variants: Vec<Variant>) -> Result<(), Diagnostic> {
        let geometry = self.preview.geometry(drawn);
        let annotations = self.annotations(drawn, number, geometry);
        let mut always = Vec::new();
        // A script would choose among the passes of an image effect.
        if self.preview == Preview::ImageEffect && self.pass_count > 1 {
            let label = drawn.pass.name.as_ref().map_or_else(|| format!("Pass {number}"), |name| name.text().into());
            // Two passes are mostly the two directions of a blur, and more are mostly alternatives.
            let default = f64::from(number == 0 || self.pass_count == 2);
            always.push(self.properties.pass_toggle(number, &label, default, &drawn.pass.place, &mut self.module));
        }
        let has_several = variants.len() > 1;
        for (index, Variant { code, conditions, light_kind }) in variants.into_iter().enumerate() {
            let name = if has_several { format!("pass_{number}_variant_{index}") } else { format!("pass_{number}") };
            let vertex_name = self.module.fresh(&format!("{name}_vertex"));
            let conditions = conditions.iter().filter_map(|(switch, value)| {
                let parameter = self.properties.scalar(&switch.name)?;
                Some(match switch.labels.get(*value) {
                    Some(label) => format!("{parameter}({})", quoted(label)),
                    None => format!("{}{parameter}", if *value == 0 { "!" } else { "" }),
                })
            });
            let conditions: Vec<String> = always.iter().cloned().chain(conditions).collect();
            let stages = Stages {
                fragment: Stage {
                    function: stage_function(drawn, "fragment")?,
                    entry_point: self.module.fresh(&name),
                    comments: comment_lines(drawn, &annotations, &conditions.join(", "), &vertex_name),
                },
                vertex: Stage {
                    function: stage_function(drawn, "vertex")?,
                    entry_point: vertex_name,
                    comments: Vec::new(),
                },
                name,
            };
            let mut host = PassHost {
                drawn,
                geometry,
                light_kind,
                alpha_to_mask: state::alpha_to_mask(&drawn.pass.state, &self.properties),
                properties: &self.properties,
                textures: &mut self.textures,
                engine: &mut self.engine,
            };
            hlsl::translate_pass(&mut self.module, code, &stages, &mut host)?;
        }
        Ok(())
    }

    fn annotations(&mut self, drawn: &DrawnPass, number: usize, geometry: Geometry) -> Vec<String> {
        let mut annotations = vec![self.preview.draw(self.shadow_caster == Some(number))];
        annotations.extend(state::annotations(&drawn.pass.state, &self.properties, &mut self.module.warnings));
        annotations.extend((drawn.light_mode == LightMode::ForwardAdd).then(|| "@per_light".to_owned()));
        if matches!(geometry, Geometry::Screen | Geometry::Skybox) {
            annotations.retain(|annotation| !annotation.starts_with("@cull") && !annotation.starts_with("@depth"));
            let test = if geometry == Geometry::Screen { "always" } else { "less_equal" };
            annotations.push(format!("@cull(none) @depth(test = {test}, write = false)"));
        }
        annotations
    }
}

fn stage_function(drawn: &DrawnPass, stage: &str) -> Result<Token, Diagnostic> {
    drawn.pragmas.argument(stage).cloned().ok_or_else(|| {
        let problem = drawn.program.place.clone().error(format!("this program has no `#pragma {stage}`"));
        problem.note(format!("add a line such as `#pragma {stage} {}`", &stage[..4]))
    })
}

/// Returns the comments above one variant's entry point: the user's, and those of `ours` that they leave.
fn comment_lines(drawn: &DrawnPass, ours: &[String], conditions: &str, vertex_stage: &str) -> Vec<Line> {
    let own = &drawn.pass.comments;
    let mut ours = ours.to_vec();
    ours.extend((!conditions.is_empty()).then(|| format!("@enabled({conditions})")));
    let with_conditions = |enabled: &str| match conditions {
        "" => enabled.to_owned(),
        _ => enabled.replacen('(', &format!("({conditions}, "), 1),
    };
    let users = own.iter().map(|comment| (comments::replaced(comment.text(), "enabled", with_conditions), comment));
    let all = users.chain([(format!("// {}", comments::not_overruled(&ours, own)), &drawn.pass.place)]);
    let with_stage =
        |text: &str| comments::replaced(text, "draw", |draw| preview::with_vertex_stage(draw, vertex_stage));
    all.map(|(text, place)| Line { depth: 0, text: with_stage(&text), place: place.clone() }).collect()
}
