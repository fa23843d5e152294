//! This module turns a fragment stage into bytecode, and writes the one shader that interprets any bytecode. A
//! preview drawn that way needs no compile by the driver.
//!
//! | step | where |
//! |---|---|
//! | inline every call, and split every value into words | `lower/` |
//! | fold, fuse, reuse and hoist those words, and join them at branches | `builder.rs`, `arithmetic.rs`, `flow.rs` |
//! | regroup constants and products as drivers do | `reassociate.rs` |
//! | drop what nothing needs | `dead_code.rs` |
//! | give out registers | `liveness.rs`, `allocate.rs` |
//! | write instructions, and lay them out | `selection.rs`, `encode.rs` |
//! | fill in the uniforms for each draw | `program.rs` |
//! | run it | `interpreter/`, which completes `run.wgsl` from the table in `operation.rs` |

mod allocate;
mod arithmetic;
mod builder;
mod dead_code;
mod encode;
mod flow;
mod graph;
mod instruction;
mod interface;
mod interpreter;
mod liveness;
mod lower;
mod operation;
mod program;
mod reassociate;
mod resource;
mod selection;
mod unsupported;

pub use interface::{FULL_SCREEN_VERTEX, Interface};
pub use interpreter::{Interpreter, Invocation, QUAD_WORKGROUP_PIXELS, Tuning};
pub use lower::Vertex;
pub use program::Bytecode;
pub use resource::{Input, SLOTS, SlotKind};
pub use unsupported::Unsupported;
