//! This module reads the editor's messages from standard input, and writes ours to standard output.

use std::io::{self, BufRead, Read};

use lsp_server::{Message, Notification, Request, RequestId};
use serde::Serialize;

use crate::diagnostic;

/// This leaves room for the largest effect, with every character of it escaped.
const MAX_BYTES: u64 = 128 << 20;

/// Passes each message on until the input ends. One that cannot be read is reported, and skipped. `lsp_server`'s own
/// reader would trust any length, and never find the next message after a broken header.
pub fn read_all(mut input: impl BufRead, mut receive: impl FnMut(Message)) {
    while let Some(length) = read_header(&mut input) {
        if length > MAX_BYTES {
            diagnostic::say(format_args!("skipped a message that is larger than the limit of {} MiB", MAX_BYTES >> 20));
            continue;
        }
        let mut body = Vec::new();
        let _ = input.by_ref().take(length).read_to_end(&mut body);
        match serde_json::from_str(&String::from_utf8_lossy(&body)) {
            Ok(message) => receive(message),
            Err(error) => diagnostic::say(format_args!("skipped a message that cannot be read: {error}")),
        }
    }
}

/// Skips all up to the end of the next header that has a length, and returns that.
fn read_header(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.by_ref().take(MAX_BYTES).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().ok();
        } else if line.trim().is_empty() && length.is_some() {
            return length;
        }
    }
}

/// If the editor has gone, the end of its messages ends the server too. So a failure needs no handling here.
pub fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

pub fn notify(method: &str, parameters: impl Serialize) {
    send(Notification::new(method.into(), parameters));
}

/// No two requests of one method are open at once, so the method serves as the request's id.
pub fn ask(method: &str, parameters: impl Serialize) {
    send(Request::new(id_of(method), method.into(), parameters));
}

pub fn id_of(method: &str) -> RequestId {
    method.to_owned().into()
}

/// Shows the user a warning in the editor.
pub fn warn(message: impl std::fmt::Display) {
    notify("window/showMessage", serde_json::json!({ "type": 2, "message": format!("shaderlive: {message}") }));
}
