//! This module holds the examples at the end of each `--help`, spelled so that they can be pasted into a shell.

pub const WINDOW: &str = "\
Examples:
  # Open the examples. F1 lists the keys
  shaderlive
  # Write glow.wgsl to start from, and show it again at each save
  shaderlive new glow
  shaderlive glow.wgsl
  # The same for a Shadertoy, compute.toys or glslViewer shader
  shaderlive sea.glsl
  # Show a preset, and nothing but the picture
  shaderlive glow.wgsl --preset aurora --fullscreen --no-panel
  # Make a video
  shaderlive render glow.wgsl -o glow.mp4 --duration 5

Each command has a --help of its own.";

pub const RENDER: &str = "\
Examples:
  # A picture, three seconds in
  shaderlive render glow.wgsl -o glow.png --size 1920x1080 --time 3
  # A video of a preset, with one value changed
  shaderlive render glow.wgsl -o glow.mp4 --preset aurora --set speed=2
  # An effect over your own clip, with its sound
  shaderlive render rain.wgsl --over clip.mp4 -o wet.mp4
  # One part of a long job, as numbered pictures
  shaderlive render glow.wgsl -o frames/%05d.png --frames 0..150
  # Every value on the way to one pixel
  shaderlive render glow.wgsl --pick 640,360";

pub const CHECK: &str = "\
Examples:
  # One effect, with its files and its presets
  shaderlive check glow.wgsl
  # Every effect in and below this folder, for an editor's error list
  shaderlive check . --format short

The exit status is 0 with no errors, 1 with errors, and 2 for a wrong call.";

pub const REFLECT: &str = "\
Examples:
  # The names that --set takes, with their types and offsets
  shaderlive reflect glow.wgsl
  # Rust structs that hold a preset's values
  shaderlive reflect glow.wgsl --format rust --preset aurora > glow.rs";

pub const NEW: &str = "\
Examples:
  # Write glow.wgsl and its presets
  shaderlive new glow
  # Start from another example, in a folder
  shaderlive new shaders/storm --from rain";

pub const IMPORT: &str = "\
Examples:
  # Shadertoy's exported JSON, as shaders/sea.wgsl
  shaderlive import sea.json -o shaders
  # A glslViewer shader whose includes are elsewhere
  shaderlive import blob.frag --include-dir ~/libraries";

pub const BUNDLE: &str = "\
Examples:
  # One WGSL file, with its includes inserted
  shaderlive bundle glow.wgsl -o game/glow.wgsl
  # SPIR-V, with a preset's values as constants
  shaderlive bundle glow.wgsl -o game/glow.spv --preset aurora
  # A fragment shader for WebGL 2
  shaderlive bundle glow.wgsl -o web/glow.frag --glsl-version 300es";

pub const LSP: &str = "\
Examples:
  # The command for an editor's settings; it is not for a terminal
  shaderlive lsp
  # For shaders whose includes are elsewhere
  shaderlive lsp --include-dir ~/libraries";

pub const COMPLETIONS: &str = "\
Examples:
  # In ~/.bashrc
  eval \"$(shaderlive completions bash)\"
  # In ~/.zshrc, after compinit
  eval \"$(shaderlive completions zsh)\"
  # In ~/.config/fish/config.fish
  shaderlive completions fish | source
  # In PowerShell's $PROFILE
  shaderlive completions powershell | Out-String | Invoke-Expression";
