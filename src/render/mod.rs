//! This module holds the one executor that hosts, the window and exports share. It draws a program into the screen
//! texture. Showing or saving that texture is a separate, last step.

mod bindings;
mod blanks;
mod blit;
mod capture;
mod costs;
mod depth;
mod executor;
mod frame;
mod frame_budget;
mod frame_timeout;
mod host;
mod host_camera;
mod hosted;
mod in_flight;
mod loop_monitor;
mod own_queue;
mod pace;
mod picture;
mod presentation;
mod resources;
mod screen;
mod slice_runner;
mod slices;
mod snapshot;
mod soft;
mod store;
mod submission;
mod videos;
mod viewer;
mod work;

pub use blit::{Blit, Blitter};
pub use capture::{CaptureRequest, PassCapture, Readings, Subject};
pub use executor::Executor;
pub use host::{HostInputs, HostTexture, SCENE_COLOR, SCENE_DEPTH};
pub use host_camera::HostCamera;
pub use hosted::HelperPipelines;
pub use in_flight::FrameReport;
pub use own_queue::{Step, WindowFrame};
pub use pace::Pace;
pub use picture::{Picture, Thumbnail};
pub use presentation::{Background, Presentation};
pub use soft::{SoftFrame, Softness};
pub use viewer::{LOUPE, Survey};
