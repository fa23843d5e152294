//! This module reads what the editor can do, and what the user has chosen in it.
//!
//! Both are looked up in the JSON itself, so that a field which we do not need cannot make the rest unreadable.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::columns::Encoding;
use super::uri;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub follow_typing: bool,
    /// A relative one starts at the editor's first folder.
    pub include_dirs: Vec<PathBuf>,
}

impl Settings {
    /// Takes the settings that `json` names, under `shaderlive` or at its top, and keeps the others.
    pub fn update(&mut self, json: &Value) -> serde_json::Result<()> {
        let json = json.get("shaderlive").unwrap_or(json);
        if !json.is_object() {
            return Ok(());
        }
        let given = Self::deserialize(json)?;
        if json.get("followTyping").is_some() {
            self.follow_typing = given.follow_typing;
        }
        if json.get("includeDirs").is_some() {
            self.include_dirs = given.include_dirs;
        }
        Ok(())
    }
}

pub struct Client {
    pub encoding: Encoding,
    pub folders: Vec<PathBuf>,
    pub shows_markdown: bool,
    pub nests_symbols: bool,
    pub refreshes_hints: bool,
    pub watches_files: bool,
}

impl Client {
    /// `parameters` are those of `initialize`.
    pub fn new(parameters: &Value) -> Self {
        let capability = |pointer: &str| parameters["capabilities"].pointer(pointer).unwrap_or(&Value::Null);
        let lists =
            |pointer: &str, word: &str| capability(pointer).as_array().into_iter().flatten().any(|item| item == word);
        let folders = parameters["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let path_of = |uri: &Value| uri::to_path(&uri.as_str()?.into());
        let mut folders: Vec<PathBuf> = folders.filter_map(path_of).collect();
        if folders.is_empty() {
            folders.extend(path_of(&parameters["rootUri"]));
        }
        Self {
            encoding: if lists("/general/positionEncodings", "utf-8") { Encoding::Utf8 } else { Encoding::Utf16 },
            folders,
            shows_markdown: lists("/textDocument/hover/contentFormat", "markdown"),
            nests_symbols: capability("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") == true,
            refreshes_hints: capability("/workspace/inlayHint/refreshSupport") == true,
            watches_files: capability("/workspace/didChangeWatchedFiles/dynamicRegistration") == true,
        }
    }
}
