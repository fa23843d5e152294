//! Reads each entry point and its annotations into a [`Pass`].

use naga::valid::ModuleInfo;
use naga::{EntryPoint, ShaderStage};

use super::checks;
use super::draw::DrawReader;
use super::pass::{MaterialUse, Pass, Raster, Schedule, Threads, Work};
use super::render_state::RenderState;
use super::vertex::{self, VertexStage};
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::annotations::annotation::Annotation;
use crate::effect::annotations::comments::Comments;
use crate::effect::annotations::keyword::ColorMask;
use crate::effect::annotations::operand::{KeywordOperand, Operand};
use crate::effect::annotations::outline::Outline;
use crate::effect::module::usage::Usage;
use crate::effect::parameters::scope::Scope;
use crate::effect::parameters::uniforms::binds_material;
use crate::effect::resources::resource::{Content, Resource, Resources};

/// Returns the passes in the order of the text. An effect that has none is reported at `file`.
pub fn passes(
    mut reader: DrawReader,
    info: &ModuleInfo,
    resources: &Resources,
    file: &Place,
    problems: &mut Vec<Diagnostic>,
) -> Result<Vec<Pass>, Diagnostic> {
    let DrawReader { module, outline, scope, .. } = reader;
    let entries = module.entry_points.iter().enumerate().filter(|(_, entry)| entry.stage != ShaderStage::Vertex);
    let mut entries: Vec<_> =
        entries.filter_map(|(entry, function)| Some((outline.find(&function.name)?, entry))).collect();
    entries.sort_unstable();
    let file_has_draws = entries.iter().any(|&(index, _)| outline.declarations[index].comments.peek("draw").is_some());
    let is_alone = entries.len() == 1;
    let mut passes = Vec::new();
    for (index, entry) in entries {
        let name = outline.declarations[index].name.clone();
        let comments = &outline.declarations[index].comments;
        let mut usage = Usage::default();
        usage.add_entry_point(module, info, entry);
        let mut writes = usage.writes.clone();
        let work = if module.entry_points[entry].stage == ShaderStage::Compute {
            Work::Compute(threads(comments, scope, &usage, resources, &name, &module.entry_points[entry])?)
        } else {
            let mut raster = raster(&mut reader, comments, entry, resources, file_has_draws)?;
            for draw in &raster.draws {
                let VertexStage::Own(stage) = draw.vertex else { continue };
                let mut own = Usage::default();
                own.add_entry_point(module, info, stage);
                checks::vertex_usage(outline.name(&module.entry_points[stage].name), &own, resources)?;
                usage.add_entry_point(module, info, stage);
            }
            if reads_material(&usage, outline, resources) {
                raster.material = Some(MaterialUse {
                    sets_blend: comments.peek("blend").is_none()
                        && checks::can_blend(module, entry, &raster, resources),
                    sets_cull: comments.peek("cull").is_none(),
                });
            }
            writes.extend(raster.targets.iter().cloned());
            Work::Raster(Box::new(raster))
        };
        let stores_to_screen = writes.iter().any(|name| resources[name].content() == Some(&Content::Screen));
        let writes_screen = stores_to_screen || matches!(&work, Work::Raster(raster) if raster.targets.is_empty());
        let pass = Pass {
            name,
            entry,
            work,
            schedule: schedule(comments, scope)?,
            usage,
            writes,
            writes_screen,
            moves_state: false,
            stores_state_in: Vec::new(),
            outlives_frame: false,
        };
        if let Some(raster) = pass.raster() {
            match checks::without_effect(module, &pass, raster).filter(|_| !is_alone) {
                Some(warning) => problems.push(warning),
                None => checks::outputs(module, &pass, raster, resources)?,
            }
        }
        checks::conflicts(&pass, resources)?;
        passes.push(pass);
    }
    if passes.is_empty() {
        let example = "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(uv, 0, 1); }";
        return Err(file
            .clone()
            .error("there is no `@fragment` function to draw")
            .note(format!("for example: {example}")));
    }
    Ok(passes)
}

fn reads_material(usage: &Usage, outline: &Outline, resources: &Resources) -> bool {
    let mut uniforms = usage.uniforms.iter().filter_map(|(name, _)| outline.find(name));
    uniforms.any(|index| binds_material(&outline.declarations[index].comments))
        || usage.reads.iter().any(|name| resources[name].material_input().is_some())
}

fn schedule(comments: &Comments, scope: &Scope) -> Result<Schedule, Diagnostic> {
    let number = |word, least: u32| {
        let Some(annotation) = comments.get(word)? else { return Ok(Operand::Fixed(1.0)) };
        let argument = annotation.only_argument()?;
        match scope.whole_number(argument, [least, u32::MAX])? {
            Operand::Fixed(number) if number < f64::from(least) || number.fract() != 0.0 => {
                Err(annotation.misuse(format!("needs a whole number from {least}")))
            }
            operand => Ok(operand),
        }
    };
    let once = comments.get("once")?;
    let per_light = comments.get("per_light")?;
    let skipped_lights =
        |per_light: &Annotation| scope.number_or(per_light.keyed(&["skip"])?.without_positional()?.get("skip"), 0.0);
    Ok(Schedule {
        enabled: comments.get("enabled")?.map_or(Ok(Operand::Fixed(1.0)), |annotation| enabled(annotation, scope))?,
        every: number("every", 1)?,
        repeat: number("repeat", 0)?,
        once: once.is_some(),
        ignores_edits: match once {
            Some(once) => once.keyed(&["restart"])?.without_positional()?.has("restart"),
            None => false,
        },
        per_light: per_light.map(skipped_lights).transpose()?,
    })
}

fn enabled(annotation: &Annotation, scope: &Scope) -> Result<Operand, Diagnostic> {
    let condition = |argument| match scope.condition(argument)? {
        Operand::Fixed(number) if number < 0.0 || number.fract() != 0.0 => {
            Err(annotation.misuse("needs a whole number from 0"))
        }
        operand => Ok(operand),
    };
    match annotation.at_least_one()? {
        [only] => condition(only),
        several => several.iter().map(condition).collect::<Result<_, _>>().map(Operand::All),
    }
}

fn threads(
    comments: &Comments,
    scope: &Scope,
    usage: &Usage,
    resources: &Resources,
    name: &Place,
    entry: &EntryPoint,
) -> Result<Threads, Diagnostic> {
    match comments.one_of(&["threads", "workgroups"])? {
        Some(annotation) => given_threads(annotation, scope, resources, entry),
        None => implied_threads(name, usage, resources),
    }
}

/// Reads `@threads` or `@workgroups`.
fn given_threads(
    annotation: &Annotation,
    scope: &Scope,
    resources: &Resources,
    entry: &EntryPoint,
) -> Result<Threads, Diagnostic> {
    let given = annotation.arguments()?;
    if annotation.word == "threads"
        && let [only] = given
        && let Some(named) = resources.get(only.spelling())
        && (named.buffer().is_some() || named.is_storage_texture())
    {
        return Ok(Threads::Over(only.spelling().into()));
    }
    if !(1..=3).contains(&given.len()) {
        return Err(annotation.misuse("takes one to three numbers"));
    }
    let mut counts =
        [scope.number(&given[0])?, scope.number_or(given.get(1), 1.0)?, scope.number_or(given.get(2), 1.0)?];
    if annotation.word == "workgroups" {
        for (count, size) in counts.iter_mut().zip(entry.workgroup_size) {
            match count {
                Operand::Fixed(count) if entry.workgroup_size_overrides.is_none() => *count *= f64::from(size),
                _ => {
                    return Err(
                        annotation.misuse("needs fixed numbers and a fixed `@workgroup_size`; `@threads` does not")
                    );
                }
            }
        }
    }
    Ok(Threads::Given(counts))
}

/// Runs a thread for each texel or element of what the pass called `name` writes.
fn implied_threads(name: &Place, usage: &Usage, resources: &Resources) -> Result<Threads, Diagnostic> {
    let texture = usage.writes.iter().find(|name| resources[*name].is_storage_texture());
    let mut arrays = usage.writes.iter().filter_map(|name| {
        let (_, length) = resources[name].storage()?.elements.as_ref()?;
        Some((name, length))
    });
    let array = arrays.next();
    if let (None, Some((first, length))) = (texture, array)
        && let Some((other, _)) = arrays.find(|(_, other_length)| *other_length != length)
    {
        let message = format!("`{}` writes `{first}` and `{other}`, which differ in length", name.text());
        return Err(name.clone().error(message).note("say how many threads to run, such as `// @threads(64)`"));
    }
    // A value that holds no array is one thread's work.
    let is_single = |name: &String| !resources[name].has_array;
    if texture.is_none() && usage.writes.iter().all(is_single) {
        return Ok(Threads::Given([1.0; 3].map(Operand::Fixed)));
    }
    texture.or(array.map(|(name, _)| name)).cloned().map(Threads::Over).ok_or_else(|| {
        name.clone()
            .error(format!("`{}` writes no storage texture or array to take its size from", name.text()))
            .note("add a comment such as `// @threads(64)`")
    })
}

fn targets(comments: &Comments, resources: &Resources) -> Result<Vec<String>, Diagnostic> {
    let Some(annotation) = comments.get("target")? else { return Ok(Vec::new()) };
    let mut targets = Vec::new();
    let mut first_extent = None;
    for target in annotation.at_least_one()? {
        let name = target.spelling();
        let error = |message| target.place.clone().error(message);
        let buffer = resources.get(name).and_then(Resource::buffer).ok_or_else(|| {
            error(format!("`{name}` is no texture with `@buffer`")).suggest(name, resources.keys().map(String::as_str))
        })?;
        if buffer.layers.is_some() {
            return Err(error(format!("`{name}` has layers, so only a storage texture can write it")));
        }
        if !buffer.format.is_drawable() {
            return Err(error(format!("`{name}` is {}, so only a storage texture can write it", buffer.format.name())));
        }
        if **first_extent.get_or_insert(&buffer.extent) != buffer.extent {
            return Err(error(format!("`{name}` must have the size of the pass's other targets")));
        }
        targets.push(name.to_owned());
    }
    Ok(targets)
}

fn raster(
    reader: &mut DrawReader,
    comments: &Comments,
    entry: usize,
    resources: &Resources,
    file_has_draws: bool,
) -> Result<Raster, Diagnostic> {
    let module = reader.module;
    let fragment = &module.entry_points[entry].function;
    let targets = targets(comments, resources)?;
    let mut draws = Vec::new();
    for annotation in comments.all("draw") {
        draws.extend(reader.read(annotation, entry)?);
    }
    let covers = draws.is_empty();
    if covers {
        draws.push(reader.cover(entry, file_has_draws)?);
    }
    let clear = comments.get("clear")?.map(|clear| reader.scope.color(clear.arguments()?, &clear.place));
    let centered = matches!(draws[0].vertex, VertexStage::Generated(_)) && vertex::is_centered(module, fragment);
    let mut state = RenderState::read(comments, reader.scope)?;
    if vertex::returns_builtin(module, fragment, naga::BuiltIn::FragDepth) {
        state.depth.get_or_insert_default();
    }
    if vertex::outputs(module, fragment).is_empty() {
        state.color_mask = KeywordOperand::fixed(ColorMask::None);
    }
    Ok(Raster { targets, clear: clear.transpose()?, draws, covers, state, centered, material: None })
}
