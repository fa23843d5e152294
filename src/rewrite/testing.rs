//! This module makes the small shaders that the unit tests of `rewrite` work on.

use naga::Module;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

pub fn validate(module: &Module) -> ModuleInfo {
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).unwrap()
}

pub fn parse(text: &str) -> Module {
    let module = naga::front::wgsl::parse_str(text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));
    validate(&module);
    module
}

/// Returns a fragment shader that runs `body` on a variable `x`, whose value no compiler can know.
pub fn fragment(declarations: &str, body: &str) -> Module {
    parse(&format!(
        "{declarations}
        @fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {{
            var x = pixel.x;
            {body}
            return vec4f(x);
        }}"
    ))
}
