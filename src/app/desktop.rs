//! This module holds what both of our windows ask of the desktop.

use winit::window::{Fullscreen, Window, WindowAttributes};

pub fn attributes(title: &str) -> WindowAttributes {
    let attributes = Window::default_attributes().with_title(title);
    // This sets Wayland's app id and X11's class, by which a desktop groups windows and applies its rules.
    #[cfg(target_os = "linux")]
    let attributes =
        winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "shaderlive", "shaderlive");
    attributes
}

pub fn toggle_fullscreen(window: &Window) {
    window.set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
}

/// Returns the monitor's frames a second. Virtual screens report none, or an implausibly low number.
pub fn refresh_rate(window: &Window) -> f64 {
    let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    f64::from(millihertz.filter(|&rate| rate >= 20_000).unwrap_or(60_000)) / 1e3
}
