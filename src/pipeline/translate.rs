//! This module takes a plan through the steps between it and a driver, so that `check` fails where a build would.

use naga::back::spv;
use naga::valid::{ValidationFlags, Validator};

use super::plan::Plan;
use crate::diagnostic::Diagnostic;
use crate::effect::{innermost, portable_capabilities};
use crate::stack::catch_panic;

impl Plan {
    /// Translates each stage to SPIR-V, as wgpu does for Vulkan. It needs no device.
    pub fn translate(&self) -> Result<(), Diagnostic> {
        for job in &self.jobs {
            for module in job.exact.pipeline_desc.stages.modules() {
                let failure = |reason| job.pass_name.clone().error(format!("cannot compile this pass: {reason}"));
                catch_panic(|| translate(module)).flatten().map_err(failure)?;
            }
        }
        Ok(())
    }
}

fn translate(module: &naga::Module) -> Result<(), String> {
    let info = Validator::new(ValidationFlags::all(), portable_capabilities()).validate(module);
    let info = info.map_err(|error| innermost(&error))?;
    spv::write_vec(module, &info, &spv::Options::default(), None).map(drop).map_err(|error| innermost(&error))
}
