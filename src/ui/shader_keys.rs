//! This module passes keys on to the `keyboard` texture, under the codes that browsers and Shadertoy use.

use egui::{Context, Event, Key};

use super::command::Command;

/// A press that types text or holds Alt is not for the shader. A release always is, so that no key stays down.
pub fn forward(ctx: &Context, commands: &mut Vec<Command>) {
    let typing = ctx.text_edit_focused();
    ctx.input(|input| {
        commands.extend(input.events.iter().filter_map(|event| match *event {
            Event::Key { key, pressed, repeat: false, modifiers, .. } if !pressed || !(typing || modifiers.alt) => {
                Some(Command::Key { code: code(key)?, is_down: pressed })
            }
            Event::WindowFocused(false) => Some(Command::ReleaseKeys),
            _ => None,
        }));
    });
}

fn code(key: Key) -> Option<u8> {
    Some(match key {
        Key::Backspace => 8,
        Key::Tab => 9,
        Key::Enter => 13,
        Key::ShiftLeft | Key::ShiftRight => 16,
        Key::ControlLeft | Key::ControlRight => 17,
        Key::Escape => 27,
        Key::Space => 32,
        Key::End => 35,
        Key::Home => 36,
        Key::ArrowLeft => 37,
        Key::ArrowUp => 38,
        Key::ArrowRight => 39,
        Key::ArrowDown => 40,
        Key::Insert => 45,
        Key::Delete => 46,
        Key::Semicolon => 186,
        Key::Equals | Key::Plus => 187,
        Key::Comma => 188,
        Key::Minus => 189,
        Key::Period => 190,
        Key::Slash => 191,
        Key::OpenBracket => 219,
        Key::CloseBracket => 221,
        // Letters and digits are their own codes.
        _ => return <[u8; 1]>::try_from(key.name().as_bytes()).ok().map(|[ascii]| ascii),
    })
}
