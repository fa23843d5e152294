//! What a fragment pass draws: `@draw`, or something that covers its target.

use naga::{Module, ShaderStage};

use super::annotation::Annotation;
use super::argument::{Argument, Term};
use super::keyword::{BuiltinMesh, Keyword, Topology};
use super::operand::{KeywordOperand, Operand};
use super::outline::Outline;
use super::scope::Scope;
use super::slot::{Origin, Slot, SlotKind, Slots};
use super::vertex::{self, VertexInput, VertexStage};
use crate::diagnostic::{Diagnostic, Place};
use crate::files::disk;
use crate::source::embedded;

const MAX_DIVISIONS: f64 = 1024.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    Mesh {
        slot: String,
        inputs: Vec<VertexInput>,
    },
    /// With no vertex buffer.
    Vertices {
        count: Operand,
        topology: KeywordOperand<Topology>,
    },
}

#[derive(Clone, Debug)]
pub struct Draw {
    pub vertex: VertexStage,
    pub geometry: Geometry,
    pub instances: Operand,
    pub position: [Operand; 3],
    /// In degrees: about z, then x, then y.
    pub rotation: [Operand; 3],
    pub scale: [Operand; 3],
    pub shadows: Operand,
    /// A `@choice` of meshes, and which of them this is.
    pub choice: Option<(Operand, u32)>,
}

pub(super) struct Reader<'a> {
    pub module: &'a Module,
    pub outline: &'a Outline,
    pub scope: &'a Scope,
    pub slots: &'a mut Slots,
}

impl Reader<'_> {
    fn name_of(&self, entry: usize) -> &Place {
        self.outline.name(&self.module.entry_points[entry].name)
    }

    fn stages(&self) -> impl Iterator<Item = usize> {
        (0..self.module.entry_points.len())
            .filter(|&index| self.module.entry_points[index].stage == ShaderStage::Vertex)
    }

    /// The vertex stages that need not be named: the user's own, or if there are none, the library's.
    /// One that is `@hidden` must be named.
    fn implied_stages(&self) -> (Vec<usize>, Vec<usize>) {
        let stages = self.stages().filter(|&index| {
            let declaration = self.outline.find("", &self.module.entry_points[index].name);
            declaration.is_none_or(|at| self.outline.declarations[at].notes.all("hidden").count() == 0)
        });
        stages.partition(|&index| !embedded::is_library(&self.name_of(index).file.path))
    }

    /// For a pass without `@draw`.
    pub fn cover(&mut self, fragment: usize, file_has_draws: bool) -> Result<Draw, Diagnostic> {
        let vertices = |count: u32| {
            let topology = KeywordOperand::fixed(if count.is_multiple_of(3) {
                Topology::TriangleList
            } else {
                Topology::TriangleStrip
            });
            Geometry::Vertices { count: Operand::Fixed(count.into()), topology }
        };
        let (vertex, geometry) = match self.implied_stages().0[..] {
            [stage] if !file_has_draws => {
                let (function, name) = (&self.module.entry_points[stage].function, self.name_of(stage).clone());
                vertex::check_match(
                    self.module,
                    function,
                    &self.module.entry_points[fragment].function,
                    [&name, self.name_of(fragment)],
                )?;
                let inputs = vertex::inputs_of(self.module, function, &name, true)?;
                let geometry = match inputs.is_empty() {
                    true => vertices(vertex::count_for(self.module, function)),
                    false => Geometry::Mesh { slot: self.slot(Origin::Builtin("quad", 1), &name, true), inputs },
                };
                (VertexStage::Own(stage), geometry)
            }
            [_, second, ..] if !file_has_draws => {
                let problem = self
                    .name_of(second)
                    .clone()
                    .error("there are several vertex stages, and no pass says which it uses");
                return Err(problem.note("add a comment such as `// @draw(quad, vertex = name)` above each pass"));
            }
            _ => (vertex::generate(self.module, &self.module.entry_points[fragment].function), vertices(3)),
        };
        let all = |number| [number; 3].map(Operand::Fixed);
        Ok(Draw {
            vertex,
            geometry,
            instances: Operand::Fixed(1.0),
            position: all(0.0),
            rotation: all(0.0),
            scale: all(1.0),
            shadows: Operand::Fixed(0.0),
            choice: None,
        })
    }

    /// One draw, or for a `@choice` of meshes, one for each label.
    pub fn read(&mut self, annotation: &Annotation, fragment: usize) -> Result<Vec<Draw>, Diagnostic> {
        let named = annotation.arguments()?.iter().find(|argument| argument.key.is_none());
        let choice = named.and_then(|mesh| self.scope.is_choice(mesh).then(|| self.scope.keyword::<BuiltinMesh>(mesh)));
        let Some(KeywordOperand { index, choices }) = choice.transpose()? else {
            return Ok(vec![self.one(annotation, fragment, None)?]);
        };
        let draw = |(at, shape)| {
            Ok(Draw { choice: Some((index.clone(), at)), ..self.one(annotation, fragment, Some(shape))? })
        };
        (0..).zip(choices).map(draw).collect()
    }

    fn one(
        &mut self,
        annotation: &Annotation,
        fragment: usize,
        shape: Option<BuiltinMesh>,
    ) -> Result<Draw, Diagnostic> {
        let (scope, arguments) =
            (self.scope, annotation.keyed(&["vertex", "instances", "position", "rotation", "scale", "shadows"])?);
        let [mesh] = arguments.positional[..] else { return Err(annotation.misuse("needs one mesh")) };
        let stage = self.stage(annotation, arguments.get("vertex"))?;
        let function = &self.module.entry_points[stage].function;
        vertex::check_match(
            self.module,
            function,
            &self.module.entry_points[fragment].function,
            [self.name_of(stage), self.name_of(fragment)],
        )?;
        let inputs = vertex::inputs_of(self.module, function, &annotation.place, false)
            .map_err(|problem| problem.see(self.name_of(stage).clone(), "it is an input of this stage"))?;
        let geometry = match &mesh.term {
            Term::List(word, inner) if word == "vertices" => match (&inner[..], inputs.is_empty()) {
                ([count, rest @ ..], true) if rest.len() < 2 => Geometry::Vertices {
                    count: scope.number(count)?,
                    topology: scope.keyword_or(rest.first(), Topology::TriangleList)?,
                },
                (_, true) => {
                    return Err(mesh.place.clone().error("expected `vertices(count)` or `vertices(count, topology)`"));
                }
                (_, false) => {
                    return Err(mesh
                        .place
                        .clone()
                        .error("`vertices` has no vertex buffer, but the vertex stage has `@location` inputs"));
                }
            },
            Term::List(word, inner) if word == "plane" => {
                let divisions = match &inner[..] {
                    [only] => scope
                        .numbers(only, &scope.prefix)?
                        .first()
                        .copied()
                        .filter(|count| (1.0..=MAX_DIVISIONS).contains(count)),
                    _ => None,
                };
                let divisions = divisions
                    .ok_or_else(|| mesh.place.clone().error(format!("a plane has 1 to {MAX_DIVISIONS} divisions")))?;
                Geometry::Mesh {
                    slot: self.slot(Origin::Builtin("plane", divisions as u32), &annotation.place, false),
                    inputs,
                }
            }
            _ => {
                let origin =
                    shape.map_or_else(|| SlotKind::Mesh.read(mesh), |shape| Ok(Origin::Builtin(shape.word(), 1)))?;
                Geometry::Mesh { slot: self.slot(origin, &annotation.place, shape.is_some()), inputs }
            }
        };
        let rotation = match arguments.get("rotation").map(|turn| scope.number(turn)) {
            Some(Ok(about_y)) => [Operand::Fixed(0.0), about_y, Operand::Fixed(0.0)],
            _ => scope.vector_or(arguments.get("rotation"), 0.0)?,
        };
        Ok(Draw {
            choice: None,
            vertex: VertexStage::Own(stage),
            geometry,
            instances: scope.number_or(arguments.get("instances"), 1.0)?,
            position: scope.vector_or(arguments.get("position"), 0.0)?,
            rotation,
            scale: scope.vector_or(arguments.get("scale"), 1.0)?,
            shadows: scope.number_or(arguments.get("shadows").filter(|given| given.key.is_some()), 1.0)?,
        })
    }

    fn stage(&self, annotation: &Annotation, named: Option<&Argument>) -> Result<usize, Diagnostic> {
        let (own, library) = self.implied_stages();
        let name = |&stage: &usize| self.name_of(stage).text();
        match (named, &own[..], &library[..]) {
            (Some(named), ..) => self.stages().find(|stage| name(stage) == named.spelling()).ok_or_else(|| {
                named
                    .place
                    .clone()
                    .error(format!("`{}` is no `@vertex` function", named.spelling()))
                    .suggest(named.spelling(), own.iter().chain(&library).map(name))
            }),
            (None, &[only], _) | (None, [], &[only]) => Ok(only),
            (None, [], []) => Err(annotation
                .place
                .clone()
                .error("`@draw` needs a `@vertex` function")
                .note("`#include <mesh>` has a plain one")),
            (None, ..) => Err(annotation.misuse("needs `vertex = name`, since there are several vertex stages")),
        }
    }

    /// Every draw of one mesh shares a slot, so that swapping it keeps the passes together.
    fn slot(&mut self, origin: Origin, place: &Place, hidden: bool) -> String {
        if let Some((name, _)) =
            self.slots.iter().find(|(_, slot)| slot.kind == SlotKind::Mesh && slot.default.as_ref() == Some(&origin))
        {
            return name.clone();
        }
        let stem = disk::stem(origin.label().as_ref());
        let name = |label: &str| format!("{}mesh.{label}", self.scope.prefix);
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        let label = std::iter::once(stem.clone())
            .chain(numbered)
            .find(|label| !self.slots.contains_key(&name(label)))
            .unwrap_or_default();
        self.slots.insert(
            name(&label),
            Slot { hidden, ..Slot::new(&label, "Meshes", SlotKind::Mesh, Some(origin), place.clone()) },
        );
        name(&label)
    }
}
