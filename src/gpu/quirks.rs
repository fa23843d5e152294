//! This module names each way in which a driver or back end misbehaves, and is the only place that decides who has it.
//!
//! Other code asks for one quirk by name, and never for a driver or back end.

use wgpu::{AdapterInfo, Backend};

/// The faults and habits of one driver that we work around. Each comment says what the driver does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quirks {
    /// The driver makes a pipeline's machine code at its first draw, and not when the pipeline is created.
    pub compiles_at_first_draw: bool,
    /// The driver keeps that machine code on disk, where a second device finds it.
    pub caches_code_on_disk: bool,
    /// The driver's compile time grows with the square of the number of stores to a buffer.
    pub compiles_stores_slowly: bool,
    /// The driver's compile time grows with the square of the length of an array that has computed indices.
    pub compiles_arrays_slowly: bool,
    /// The driver compiles a fragment shader a second time if its draw neither blends nor can reject a pixel.
    pub compiles_opaque_draws_twice: bool,
    /// The driver frees a dropped pipeline only at the next submission.
    pub frees_pipelines_at_submit: bool,
    /// The driver runs both sides of every branch, and every loop once, for all pixels, and only masks the results.
    pub runs_untaken_branches: bool,
    /// The driver compiles the values of uniforms that steer branches into the code, anew at each draw. That stalls
    /// frames, leaks memory and can crash.
    pub inlines_uniforms: bool,
    /// The invocations that only help with derivatives at a triangle's edge read zeros from a storage buffer.
    pub helpers_read_zeros: bool,
    /// With multisampling, a scissor cuts through the samples of the row above it, but only for the triangles that
    /// cross its edge. Bands of rows would so draw some samples in the wrong order.
    pub shifts_multisampled_scissors: bool,
    /// The driver silently ends an invocation's loops after this many iterations in all.
    pub max_loop_iterations: Option<u32>,
    /// The driver silently ignores the conditions of branches that are nested deeper than this.
    pub max_branch_depth: Option<usize>,

    /// The back end serves one thread at a time, and wgpu panics on a thread that has waited 6 s for it.
    pub single_threaded: bool,
    /// Shaders reach the driver as GLSL, into which naga translates some arithmetic and layouts wrongly.
    pub compiles_glsl: bool,
    /// Shaders may go through FXC, which cannot store at a variable index into a vector or a struct's array.
    pub refuses_indexed_stores: bool,
    /// A multisampled texture cannot be read, and wgpu draws nothing into one that could be bound.
    pub cannot_read_multisampled: bool,
    /// wgpu guesses a texture's kind from its layers. It takes an array of one layer for a plain texture, and an
    /// array of six layers, or of one cube, for a cube.
    pub guesses_texture_dimension: bool,
    /// The back end claims to support any window, and only fails once a surface is configured.
    pub accepts_any_surface: bool,
}

impl Quirks {
    pub const NONE: Self = Self {
        compiles_at_first_draw: false,
        caches_code_on_disk: false,
        compiles_stores_slowly: false,
        compiles_arrays_slowly: false,
        compiles_opaque_draws_twice: false,
        frees_pipelines_at_submit: false,
        runs_untaken_branches: false,
        inlines_uniforms: false,
        helpers_read_zeros: false,
        shifts_multisampled_scissors: false,
        max_loop_iterations: None,
        max_branch_depth: None,
        single_threaded: false,
        compiles_glsl: false,
        refuses_indexed_stores: false,
        cannot_read_multisampled: false,
        guesses_texture_dimension: false,
        accepts_any_surface: false,
    };

    pub fn of(adapter: &AdapterInfo) -> Self {
        Self::of_named(&adapter.name, adapter.backend)
    }

    /// Returns the quirks that every driver has on this back end.
    pub fn of_backend(backend: Backend) -> Self {
        match backend {
            Backend::Gl => Self {
                single_threaded: true,
                compiles_glsl: true,
                cannot_read_multisampled: true,
                guesses_texture_dimension: true,
                accepts_any_surface: true,
                ..Self::NONE
            },
            Backend::Dx12 => Self { refuses_indexed_stores: true, ..Self::NONE },
            _ => Self::NONE,
        }
    }

    fn of_named(adapter_name: &str, backend: Backend) -> Self {
        let of_backend = Self::of_backend(backend);
        let name = adapter_name.to_lowercase();
        // Mesa's lavapipe calls itself llvmpipe too, since it is that driver behind Vulkan.
        if name.contains("llvmpipe") {
            Self {
                compiles_at_first_draw: true,
                caches_code_on_disk: true,
                compiles_stores_slowly: true,
                compiles_arrays_slowly: true,
                compiles_opaque_draws_twice: true,
                frees_pipelines_at_submit: true,
                runs_untaken_branches: true,
                inlines_uniforms: true,
                helpers_read_zeros: true,
                shifts_multisampled_scissors: true,
                max_loop_iterations: Some(65_535),
                max_branch_depth: Some(79),
                ..of_backend
            }
        } else if name.contains("swiftshader") {
            Self { compiles_at_first_draw: true, ..of_backend }
        } else {
            of_backend
        }
    }

    /// Returns whether a draw on a second device can take the stall of a pipeline's first draw.
    pub fn warms_up_on_second_device(self) -> bool {
        self.compiles_at_first_draw && self.caches_code_on_disk && !self.single_threaded
    }

    /// Returns the largest loop budget that runs out before the driver ends the loops itself, if it ever does.
    pub fn largest_loop_budget(self) -> Option<u32> {
        self.max_loop_iterations.map(|iterations| iterations / 1000 * 1000)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LLVMPIPE: &str = "llvmpipe (LLVM 15.0.6, 256 bits)";

    #[test]
    fn other_software_drivers_do_not_inherit_the_quirks_of_llvmpipe() {
        assert_eq!(Quirks::of_named("Microsoft Basic Render Driver", Backend::Dx12), Quirks::of_backend(Backend::Dx12));
        let swiftshader = Quirks::of_named("SwiftShader Device (Subzero)", Backend::Vulkan);
        assert_eq!(swiftshader, Quirks { compiles_at_first_draw: true, ..Quirks::NONE });
        assert!(!swiftshader.warms_up_on_second_device());
    }

    #[test]
    fn llvmpipe_has_its_quirks_beside_those_of_the_back_end() {
        let vulkan = Quirks::of_named(LLVMPIPE, Backend::Vulkan);
        assert_eq!(vulkan.largest_loop_budget(), Some(65_000));
        assert!(vulkan.warms_up_on_second_device() && !vulkan.compiles_glsl);

        let opengl = Quirks::of_named(LLVMPIPE, Backend::Gl);
        assert_eq!(opengl.largest_loop_budget(), Some(65_000));
        assert!(!opengl.warms_up_on_second_device() && opengl.compiles_glsl);
    }
}
