//! The passes of an effect, as data.

mod checks;

use naga::ShaderStage;

use super::annotation::Notes;
use super::draw::{self, Draw};
use super::keyword::ColorMask;
use super::operand::{KeywordOperand, Operand};
use super::raster::RenderState;
use super::reference::Meaning;
use super::resource::{Content, Format, Kind, Resource, Resources};
use super::scope::Scope;
use super::usage::Usage;
use super::vertex::{self, VertexStage};
use crate::diagnostic::{Diagnostic, Place};

#[derive(Clone, Debug)]
pub struct Raster {
    /// The names of buffers; none is the screen.
    pub targets: Vec<String>,
    pub clear: Option<[Operand; 4]>,
    pub draws: Vec<Draw>,
    /// Whether it has no `@draw`.
    pub covers: bool,
    pub state: RenderState,
    /// Whether `mouse` runs from -1 to 1 with y up, as `coord` does.
    pub centered: bool,
}

#[derive(Clone, Debug)]
pub enum Threads {
    Given([Operand; 3]),
    /// One for each texel or element of this resource.
    Over(String),
}

#[derive(Clone, Debug)]
pub enum Work {
    Raster(Box<Raster>),
    Compute(Threads),
}

#[derive(Clone, Debug)]
pub struct Schedule {
    pub enabled: Operand,
    pub every: Operand,
    pub repeat: Operand,
    pub once: bool,
    /// Whether `once` ignores edits, and waits for a restart or a new target.
    pub ignores_edits: bool,
    /// With how many of the last lights it skips.
    pub per_light: Option<Operand>,
}

#[derive(Clone, Debug)]
pub struct Pass {
    pub name: Place,
    /// The index of its entry point.
    pub entry: usize,
    pub work: Work,
    pub schedule: Schedule,
    pub usage: Usage,
    /// The names of all that it writes, other than by drawing on the screen.
    pub writes: Vec<String>,
    pub writes_screen: bool,
    /// Whether running it twice for one frame would move the effect's state on.
    pub moves_state: bool,
    /// The storage buffers and textures that it writes and that the next frame reads.
    pub stores_state_in: Vec<String>,
}

impl Pass {
    pub fn raster(&self) -> Option<&Raster> {
        if let Work::Raster(raster) = &self.work { Some(raster) } else { None }
    }

    /// The numbers in its annotations that decide what it draws.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        let draws = self.raster().into_iter().flat_map(|raster| &raster.draws);
        let placed = draws.flat_map(|draw| {
            draw.position
                .iter()
                .chain(&draw.rotation)
                .chain(&draw.scale)
                .chain([&draw.instances])
                .chain(draw.choice.iter().map(|(index, _)| index))
        });
        let threads = if let Work::Compute(Threads::Given(counts)) = &self.work { &counts[..] } else { &[] };
        placed
            .chain(self.raster().into_iter().flat_map(|raster| raster.clear.iter().flatten()))
            .chain(threads)
            .chain([&self.schedule.repeat])
    }

    pub fn reads(&self, resources: &Resources, content: &Content) -> bool {
        self.usage.reads.iter().any(|name| resources[name].content() == Some(content))
    }
}

pub(super) fn plan(
    mut reader: draw::Reader,
    info: &naga::valid::ModuleInfo,
    resources: &Resources,
    file: &Place,
    problems: &mut Vec<Diagnostic>,
) -> Result<Vec<Pass>, Diagnostic> {
    let (module, outline, scope) = (reader.module, reader.outline, reader.scope);
    let entries = module.entry_points.iter().enumerate().filter(|(_, entry)| entry.stage != ShaderStage::Vertex);
    let mut entries: Vec<_> =
        entries.filter_map(|(entry, function)| Some((outline.find("", &function.name)?, entry))).collect();
    entries.sort_unstable();
    let file_has_draws = entries.iter().any(|&(index, _)| outline.declarations[index].notes.peek("draw").is_some());
    let is_alone = entries.len() == 1;
    let mut passes = Vec::new();
    for (index, entry) in entries {
        let (name, notes) = (outline.declarations[index].name.clone(), &outline.declarations[index].notes);
        let mut usage = Usage::default();
        usage.add_entry_point(module, info, entry);
        let mut writes = usage.writes.clone();
        let work = if module.entry_points[entry].stage == ShaderStage::Compute {
            Work::Compute(threads(notes, scope, &usage, resources, (&name, &module.entry_points[entry]))?)
        } else {
            let raster = raster(&mut reader, notes, entry, resources, file_has_draws)?;
            let stages = raster
                .draws
                .iter()
                .filter_map(|draw| if let VertexStage::Own(stage) = draw.vertex { Some(stage) } else { None });
            for stage in stages {
                let mut own = Usage::default();
                own.add_entry_point(module, info, stage);
                if let Some(writable) = own.reads.iter().chain(&own.writes).find(|name| resources[*name].is_writable())
                {
                    let problem = outline
                        .name(&module.entry_points[stage].name)
                        .clone()
                        .error(format!("a vertex stage cannot use `{writable}`, which is writable"));
                    return Err(problem.note(format!(
                        "declare a `var<storage, read>` of the same type, with the comment `// @target({writable})`"
                    )));
                }
                usage.add_entry_point(module, info, stage);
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
            schedule: schedule(notes, scope)?,
            usage,
            writes,
            writes_screen,
            moves_state: false,
            stores_state_in: Vec::new(),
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

fn schedule(notes: &Notes, scope: &Scope) -> Result<Schedule, Diagnostic> {
    let number = |word, least: u32| {
        let Some(annotation) = notes.get(word)? else { return Ok(Operand::Fixed(1.0)) };
        let [argument] = annotation.exactly()?;
        let operand = match word {
            "enabled" => scope.reading(|operands| Meaning::Switch(operands[0].clone()), || scope.number(argument)),
            _ => scope.whole_number(argument, [least, u32::MAX]),
        };
        match operand? {
            Operand::Fixed(number) if number < f64::from(least) || number.fract() != 0.0 => {
                Err(annotation.misuse(format!("needs a whole number from {least}")))
            }
            operand => Ok(operand),
        }
    };
    let once = notes.get("once")?;
    let per_light = notes
        .get("per_light")?
        .map(|annotation| scope.number_or(annotation.keyed(&["skip"])?.without_positional()?.get("skip"), 0.0));
    Ok(Schedule {
        enabled: number("enabled", 0)?,
        every: number("every", 1)?,
        repeat: number("repeat", 0)?,
        once: once.is_some(),
        ignores_edits: once
            .map_or(Ok(false), |once| Ok(once.keyed(&["restart"])?.without_positional()?.has("restart")))?,
        per_light: per_light.transpose()?,
    })
}

fn threads(
    notes: &Notes,
    scope: &Scope,
    usage: &Usage,
    resources: &Resources,
    (name, entry): (&Place, &naga::EntryPoint),
) -> Result<Threads, Diagnostic> {
    if let Some(annotation) = notes.one_of(&["threads", "workgroups"])? {
        let given = annotation.arguments()?;
        if let ([only], "threads") = (given, annotation.word)
            && resources
                .get(only.spelling())
                .is_some_and(|named| named.buffer().is_some() || named.is_storage_texture())
        {
            return Ok(Threads::Over(only.spelling().into()));
        }
        if !(1..=3).contains(&given.len()) {
            return Err(annotation.misuse("takes one to three numbers"));
        }
        let mut counts =
            [scope.number(&given[0])?, scope.number_or(given.get(1), 1.0)?, scope.number_or(given.get(2), 1.0)?];
        for (count, size) in counts.iter_mut().zip(entry.workgroup_size).filter(|_| annotation.word == "workgroups") {
            match count {
                Operand::Fixed(count) if entry.workgroup_size_overrides.is_none() => *count *= f64::from(size),
                _ => {
                    return Err(
                        annotation.misuse("needs fixed numbers and a fixed `@workgroup_size`; `@threads` does not")
                    );
                }
            }
        }
        return Ok(Threads::Given(counts));
    }
    let texture = usage.writes.iter().find(|name| resources[*name].is_storage_texture());
    let mut arrays = usage.writes.iter().filter_map(|name| match &resources[name].kind {
        Kind::Storage(storage) => Some((name, &storage.elements.as_ref()?.1)),
        _ => None,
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

fn raster(
    reader: &mut draw::Reader,
    notes: &Notes,
    entry: usize,
    resources: &Resources,
    file_has_draws: bool,
) -> Result<Raster, Diagnostic> {
    let mut targets: Vec<String> = Vec::new();
    for target in notes.get("target")?.map_or(Ok(&[][..]), |annotation| annotation.at_least_one())? {
        let (name, error) = (target.spelling(), |message| target.place.clone().error(message));
        let buffer = resources.get(name).and_then(Resource::buffer);
        let buffer = buffer.ok_or_else(|| {
            error(format!("`{name}` is no texture with `@buffer`")).suggest(name, resources.keys().map(String::as_str))
        })?;
        if buffer.layers.is_some() {
            return Err(error(format!("`{name}` has layers, so only a storage texture can write it")));
        }
        if !buffer.format.is_drawable() {
            return Err(error(format!("`{name}` is {}, so only a storage texture can write it", buffer.format.name())));
        }
        if targets
            .first()
            .and_then(|first| resources[first].buffer())
            .is_some_and(|first| first.extent != buffer.extent)
        {
            return Err(error(format!("`{name}` must have the size of the pass's other targets")));
        }
        targets.push(name.to_owned());
    }
    let mut draws =
        notes.all("draw").map(|annotation| reader.read(annotation, entry)).collect::<Result<Vec<_>, _>>()?.concat();
    let covers = draws.is_empty();
    if covers {
        draws.push(reader.cover(entry, file_has_draws)?);
    }
    let clear = notes.get("clear")?.map(|clear| reader.scope.color(clear.arguments()?, &clear.place));
    let centered = matches!(draws[0].vertex, VertexStage::Generated(_))
        && vertex::is_centered(reader.module, &reader.module.entry_points[entry].function);
    let mut state = RenderState::read(notes, reader.scope)?;
    if vertex::returns_builtin(reader.module, &reader.module.entry_points[entry].function, naga::BuiltIn::FragDepth) {
        state.depth.get_or_insert_with(Default::default);
    }
    if vertex::outputs(reader.module, &reader.module.entry_points[entry].function).is_empty() {
        state.color_mask = KeywordOperand::fixed(ColorMask::None);
    }
    Ok(Raster { targets, clear: clear.transpose()?, draws, covers, state, centered })
}

impl Raster {
    pub fn formats(&self, resources: &Resources) -> Vec<Format> {
        let formats = self.targets.iter().filter_map(|name| resources[name].format());
        formats.chain(self.targets.is_empty().then_some(Format::SCREEN)).collect()
    }
}
