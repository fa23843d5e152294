//! Decides what a fragment pass draws: the meshes of `@draw`, or something that covers its target.

use naga::{Module, ShaderStage};

use super::model::{self, MeshSlot, ModelOptions};
use super::vertex::{self, InputNames, VertexInput, VertexStage};
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::annotations::annotation::Annotation;
use crate::effect::annotations::argument::{Argument, Term};
use crate::effect::annotations::keyword::{BuiltinMesh, Keyword, Topology};
use crate::effect::annotations::operand::{KeywordOperand, Operand};
use crate::effect::annotations::outline::Outline;
use crate::effect::parameters::scope::Scope;
use crate::effect::resources::slot::{SlotKind, SlotSource, Slots};
use crate::source::embedded;

const MAX_DIVISIONS: f64 = 1024.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    Mesh {
        slot: String,
        inputs: Vec<VertexInput>,
    },
    /// These are drawn with no vertex buffer.
    Vertices {
        count: Operand,
        topology: KeywordOperand<Topology>,
    },
}

#[derive(Clone, Debug)]
pub struct Draw {
    pub vertex: VertexStage,
    pub geometry: Geometry,
    pub model: ModelOptions,
    pub instances: Operand,
    pub position: [Operand; 3],
    /// The angles are in degrees, and turn it about z, then x, then y.
    pub rotation: [Operand; 3],
    pub scale: [Operand; 3],
    pub shadows: Operand,
    /// If a `@choice` picks the mesh, this holds that parameter and the index at which it picks this draw.
    pub choice: Option<(Operand, u32)>,
}

impl Draw {
    /// Returns the slot of the mesh that it draws.
    pub fn mesh(&self) -> Option<&str> {
        if let Geometry::Mesh { slot, .. } = &self.geometry { Some(slot) } else { None }
    }
}

pub struct DrawReader<'a> {
    pub module: &'a Module,
    pub outline: &'a Outline,
    pub scope: &'a Scope,
    pub slots: &'a mut Slots,
}

/// The vertex stages that a pass can get without naming them, as indices of entry points.
struct ImpliedStages {
    own: Vec<usize>,
    /// These count only if the user has none.
    library: Vec<usize>,
}

impl DrawReader<'_> {
    fn name_of(&self, entry: usize) -> &Place {
        self.outline.name(&self.module.entry_points[entry].name)
    }

    fn stages(&self) -> impl Iterator<Item = usize> {
        (0..self.module.entry_points.len())
            .filter(|&index| self.module.entry_points[index].stage == ShaderStage::Vertex)
    }

    /// Leaves out a stage that is `@hidden`, which must be named.
    fn implied_stages(&self) -> ImpliedStages {
        let stages = self.stages().filter(|&index| {
            let declaration = self.outline.find(&self.module.entry_points[index].name);
            declaration.is_none_or(|at| self.outline.declarations[at].comments.all("hidden").count() == 0)
        });
        let (library, own) = stages.partition(|&index| embedded::is_library(&self.name_of(index).file.path));
        ImpliedStages { own, library }
    }

    fn check_stages_match(&self, vertex: usize, fragment: usize) -> Result<(), Diagnostic> {
        let function = |entry: usize| &self.module.entry_points[entry].function;
        vertex::check_match(
            self.module,
            function(vertex),
            self.name_of(vertex),
            function(fragment),
            self.name_of(fragment),
        )
    }

    /// Makes the draw that covers the target, for a pass without `@draw`.
    pub fn cover(&mut self, fragment: usize, file_has_draws: bool) -> Result<Draw, Diagnostic> {
        let vertices = |count: u32| {
            let topology = KeywordOperand::fixed(if count.is_multiple_of(3) {
                Topology::TriangleList
            } else {
                Topology::TriangleStrip
            });
            Geometry::Vertices { count: Operand::Fixed(count.into()), topology }
        };
        let (vertex, geometry) = match self.implied_stages().own[..] {
            [stage] if !file_has_draws => {
                self.check_stages_match(stage, fragment)?;
                let function = &self.module.entry_points[stage].function;
                let name = self.name_of(stage).clone();
                let inputs = vertex::inputs_of(self.module, function, &name, InputNames::Loose)?;
                let geometry = if inputs.is_empty() {
                    vertices(vertex::count_for(self.module, function))
                } else {
                    let slot = self.slot(SlotSource::Builtin(BuiltinMesh::Quad.word(), 1), &name, MeshSlot::Hidden);
                    Geometry::Mesh { slot, inputs }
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
            model: ModelOptions::default(),
            instances: Operand::Fixed(1.0),
            position: all(0.0),
            rotation: all(0.0),
            scale: all(1.0),
            shadows: Operand::Fixed(0.0),
            choice: None,
        })
    }

    /// Reads a `@draw` into one draw, or for a `@choice` of meshes, one for each label.
    pub fn read(&mut self, annotation: &Annotation, fragment: usize) -> Result<Vec<Draw>, Diagnostic> {
        let mesh = annotation.arguments()?.iter().find(|argument| argument.key.is_none());
        let Some(choice) = mesh.filter(|mesh| self.scope.is_choice(mesh)) else {
            return Ok(vec![self.read_one(annotation, fragment, None)?]);
        };
        let meshes = self.scope.keyword::<BuiltinMesh>(choice)?;
        let mut draws = Vec::new();
        for (index, mesh) in (0..).zip(meshes.choices) {
            let draw = self.read_one(annotation, fragment, Some(mesh))?;
            draws.push(Draw { choice: Some((meshes.index.clone(), index)), ..draw });
        }
        Ok(draws)
    }

    /// `chosen` stands in for the annotation's mesh, where that is a `@choice`.
    fn read_one(
        &mut self,
        annotation: &Annotation,
        fragment: usize,
        chosen: Option<BuiltinMesh>,
    ) -> Result<Draw, Diagnostic> {
        let scope = self.scope;
        let arguments = annotation.by_key()?;
        let [mesh] = arguments.positional[..] else { return Err(annotation.misuse("needs one mesh")) };
        let stage = self.stage(annotation, arguments.get("vertex"))?;
        self.check_stages_match(stage, fragment)?;
        let function = &self.module.entry_points[stage].function;
        let inputs = vertex::inputs_of(self.module, function, &annotation.place, InputNames::Exact)
            .map_err(|problem| problem.see(self.name_of(stage).clone(), "it is an input of this stage"))?;
        let geometry = match (&mesh.term, chosen) {
            (Term::List(word, inner), _) if word == "vertices" => read_vertices(&mesh.place, inner, &inputs, scope)?,
            (Term::List(word, inner), _) if word == "plane" => {
                let origin = read_plane(&mesh.place, inner, scope)?;
                Geometry::Mesh { slot: self.slot(origin, &annotation.place, MeshSlot::Plain), inputs }
            }
            (_, Some(chosen)) => {
                let origin = SlotSource::Builtin(chosen.word(), 1);
                Geometry::Mesh { slot: self.slot(origin, &annotation.place, MeshSlot::Hidden), inputs }
            }
            (_, None) => {
                let origin = SlotKind::Mesh.read(mesh)?;
                let kind = if arguments.has("fit") { MeshSlot::Fitted } else { MeshSlot::Plain };
                Geometry::Mesh { slot: self.slot(origin, &annotation.place, kind), inputs }
            }
        };
        let model = match (&geometry, ModelOptions::KEYS.iter().find(|key| arguments.has(key))) {
            (Geometry::Mesh { slot, .. }, _) => ModelOptions::read(&arguments, &annotation.place, slot, self.slots)?,
            (Geometry::Vertices { .. }, Some(key)) => {
                return Err(annotation.misuse(format!("takes `{key}` only for a mesh")));
            }
            (Geometry::Vertices { .. }, None) => ModelOptions::default(),
        };
        let rotation = match arguments.get("rotation").map(|turn| scope.number(turn)) {
            Some(Ok(about_y)) => [Operand::Fixed(0.0), about_y, Operand::Fixed(0.0)],
            _ => scope.vector_or(arguments.get("rotation"), 0.0)?,
        };
        Ok(Draw {
            choice: None,
            vertex: VertexStage::Own(stage),
            geometry,
            model,
            instances: scope.number_or(arguments.get("instances"), 1.0)?,
            position: scope.vector_or(arguments.get("position"), 0.0)?,
            rotation,
            scale: scope.vector_or(arguments.get("scale"), 1.0)?,
            shadows: scope.number_or(arguments.get("shadows").filter(|given| given.key.is_some()), 1.0)?,
        })
    }

    fn stage(&self, annotation: &Annotation, named: Option<&Argument>) -> Result<usize, Diagnostic> {
        let ImpliedStages { own, library } = self.implied_stages();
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

    fn slot(&mut self, origin: SlotSource, place: &Place, kind: MeshSlot) -> String {
        model::mesh_slot(origin, kind, place, &self.scope.prefix, self.slots)
    }
}

/// Reads the `arguments` of the `vertices(…)` at `place`.
fn read_vertices(
    place: &Place,
    arguments: &[Argument],
    inputs: &[VertexInput],
    scope: &Scope,
) -> Result<Geometry, Diagnostic> {
    if !inputs.is_empty() {
        return Err(place
            .clone()
            .error("`vertices` has no vertex buffer, but the vertex stage has `@location` inputs"));
    }
    let ([count] | [count, _]) = arguments else {
        return Err(place.clone().error("expected `vertices(count)` or `vertices(count, topology)`"));
    };
    Ok(Geometry::Vertices {
        count: scope.number(count)?,
        topology: scope.keyword_or(arguments.get(1), Topology::TriangleList)?,
    })
}

/// Reads the `arguments` of the `plane(…)` at `place`.
fn read_plane(place: &Place, arguments: &[Argument], scope: &Scope) -> Result<SlotSource, Diagnostic> {
    if let [only] = arguments
        && let [divisions @ 1.0..=MAX_DIVISIONS, ..] = scope.numbers(only, &scope.prefix)?[..]
    {
        return Ok(SlotSource::Builtin(BuiltinMesh::Plane.word(), divisions as u32));
    }
    Err(place.clone().error(format!("a plane has 1 to {MAX_DIVISIONS} divisions")))
}
