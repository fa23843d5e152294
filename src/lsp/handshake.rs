//! This module tells the editor what the server can do, and what it wants to hear of.

use serde_json::{Value, json};

use super::columns::Encoding;
use super::transport;
use crate::files::disk;

const INCREMENTAL_CHANGES: u8 = 2;

/// Returns the answer to `initialize`.
pub fn answer(encoding: Encoding) -> Value {
    json!({
        "serverInfo": { "name": "shaderlive", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": encoding.name(),
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL_CHANGES, "save": { "includeText": false } },
            "completionProvider": { "triggerCharacters": [".", "@", "<", "\"", "/", "(", "#"] },
            "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "renameProvider": { "prepareProvider": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "documentSymbolProvider": true,
            "colorProvider": true,
            "inlayHintProvider": true,
        },
    })
}

/// Includes and presets also change outside the editor, as when a window saves a preset.
pub fn ask_to_watch_files() {
    let pattern =
        format!("**/*.{{wgsl,vs,shader,json,{}}}", [disk::GLSL_ENDINGS, disk::HLSL_ENDINGS].concat().join(","));
    let registration = json!({
        "id": "files",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": { "watchers": [{ "globPattern": pattern }] },
    });
    transport::ask("client/registerCapability", json!({ "registrations": [registration] }));
}
