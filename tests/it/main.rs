//! One binary for all integration tests, since each one more would be linked with wgpu again.

#[path = "../harness/editor.rs"]
mod editor;
#[path = "../harness/excess.rs"]
mod excess;
#[expect(dead_code, reason = "only the benchmarks measure a process")]
#[path = "../harness/mod.rs"]
mod harness;
mod media;
#[path = "../harness/readers.rs"]
mod readers;
mod sprite_sheets;
mod stale_pictures;
mod support;
mod typing_ahead;
mod unchecked;
mod unity;

mod access;
mod analysis;
mod annotations;
mod bundles;
mod canvas;
mod clips;
mod commands;
mod dialects;
mod docs;
mod editing;
mod editor_analysis;
mod editor_commands;
mod engines;
mod errors;
mod examples;
mod export;
mod faults;
mod files;
mod format;
mod glsl;
mod guard;
mod hardening;
mod hlsl;
mod images;
mod import_circles;
mod include_dirs;
mod inspecting;
mod interpreter;
mod isf;
mod keys;
mod language_server;
mod layout;
mod library;
mod link;
mod models;
mod neovim;
mod opengl;
mod ordinary;
mod other_hosts;
mod panel;
mod parameters;
mod passes;
mod patching;
mod performing;
mod picking;
mod pixels;
mod polling;
mod presenting;
mod presets;
mod previewing;
mod ramps;
mod reference;
mod refusals;
mod renames;
mod round_trip;
mod saving;
mod slices;
mod soft_frames;
mod sound;
mod textures;
mod tweaks;
mod wayland;
mod wgsl;
mod widgets;
mod window;
mod wine;
