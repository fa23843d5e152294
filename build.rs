//! The binary embeds these folders, so a change to either must rebuild it.

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=presets");
}
