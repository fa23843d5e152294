//! What there is to build for one version of an effect. Making a plan calls no driver.

use std::sync::Arc;

use serde::Serialize;

use super::extract::{self, Shared, Unsupported};
use crate::diagnostic::Diagnostic;
use crate::effect::{Effect, Geometry, Pass, VertexStage};

/// Equal for recipes that give the same pipeline.
pub type Key = u128;

#[derive(Debug, Serialize)]
pub enum Code {
    Wgsl(String),
    Ir(Box<naga::Module>),
}

/// All that decides a pipeline.
#[derive(Debug, Serialize)]
pub struct Recipe {
    pub vertex: Code,
    pub fragment: Code,
    pub geometry: Geometry,
    /// The size of the uniform at each binding.
    pub uniforms: Vec<usize>,
    #[serde(skip)]
    pub label: String,
    #[serde(skip)]
    pub key: Key,
}

/// One way to draw a pass.
#[derive(Debug)]
pub struct Variant {
    pub recipe: Arc<Recipe>,
    /// The name of the variable at each binding.
    pub resources: Vec<String>,
    /// What a lifted pipeline reads in place of its literals.
    pub numbers: Option<Vec<u32>>,
}

#[derive(Debug)]
pub struct PassPlan {
    /// Just what the source says: the fastest to run.
    pub exact: Arc<Variant>,
    /// With its numbers in a buffer: serves every edit that changes only those.
    pub lifted: Arc<Variant>,
}

#[derive(Debug)]
pub struct Plan {
    pub effect: Arc<Effect>,
    pub overrides: naga::back::PipelineConstants,
    pub passes: Vec<PassPlan>,
}

impl Plan {
    pub fn new(
        effect: Arc<Effect>,
        overrides: naga::back::PipelineConstants,
        software: bool,
    ) -> Result<Self, Diagnostic> {
        let resolved = effect.with_overrides(&overrides)?;
        let plan_pass = |pass: &Pass| {
            let variant = |lifted| {
                let unsupported =
                    |Unsupported| pass.name.clone().error("this pass uses a WGSL extension that is not supported");
                let numbers = bool::then(lifted, || vec![0; extract::RESERVED_NUMBERS]);
                let shared = Shared { resources: Vec::new(), numbers, disguise_uniforms: software };
                Variant::new(&effect, &resolved.0, &resolved.1, pass, shared).map(Arc::new).map_err(unsupported)
            };
            Ok(PassPlan { exact: variant(false)?, lifted: variant(true)? })
        };
        let passes = effect.passes.iter().map(plan_pass).collect::<Result<_, _>>()?;
        drop(resolved);
        Ok(Self { effect, overrides, passes })
    }
}

impl Variant {
    fn new(
        effect: &Effect,
        module: &naga::Module,
        info: &naga::valid::ModuleInfo,
        pass: &Pass,
        mut shared: Shared,
    ) -> Result<Self, Unsupported> {
        let mut stage =
            |index| extract::entry_point(module, info, index, &mut shared).map(|module| Code::Ir(Box::new(module)));
        let vertex = match &pass.vertex {
            VertexStage::Generated(text) => Code::Wgsl(text.clone()),
            VertexStage::Own(index) => stage(*index)?,
        };
        let fragment = stage(pass.fragment)?;
        let uniforms = shared.resources.iter().map(|name| effect.uniforms[name].size.next_multiple_of(16)).collect();
        let label = pass.name.text().to_owned();
        let mut recipe = Recipe { vertex, fragment, geometry: pass.geometry.clone(), uniforms, label, key: 0 };
        recipe.key = xxhash_rust::xxh3::xxh3_128(&postcard::to_stdvec(&recipe).map_err(|_| Unsupported)?);
        Ok(Self { recipe: Arc::new(recipe), resources: shared.resources, numbers: shared.numbers })
    }
}
