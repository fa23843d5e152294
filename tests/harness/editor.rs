//! An editor that talks to the real `shaderlive lsp`. The tests and the benchmark share it.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result};
use lsp_server::{Message, Notification, Request, Response, ResponseError};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use crate::harness::{Running, keep_under};

/// This is only reached when something has failed.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn uri(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'?');
    format!("file://{}", utf8_percent_encode(&path.to_string_lossy(), ESCAPED))
}

/// Returns the parameters of a request at a line and a column, which both count from 0.
pub fn place(path: &Path, [line, character]: [usize; 2]) -> Value {
    json!({ "textDocument": { "uri": uri(path) }, "position": { "line": line, "character": character } })
}

pub fn range([start, end]: [[usize; 2]; 2]) -> Value {
    json!({ "start": { "line": start[0], "character": start[1] }, "end": { "line": end[0], "character": end[1] } })
}

pub struct Editor {
    pub server: Running,
    /// This has the last `publishDiagnostics` of each URI.
    pub published: HashMap<String, Value>,
    /// These are the server's other notifications and its requests, each with its parameters.
    pub heard: Vec<(String, Value)>,
    messages: Receiver<Message>,
    versions: HashMap<String, i64>,
    last_id: i32,
}

impl Editor {
    /// The server keeps its files and its log under `home`, and links to the windows that keep theirs there. `hello` goes
    /// into `initialize`.
    pub fn start(program: impl AsRef<OsStr>, home: &Path, hello: Value) -> Result<Self> {
        let mut command = Command::new(program);
        keep_under(&mut command, home).args(["lsp", "--stdio"]).env_remove("XDG_RUNTIME_DIR");
        command.env("XDG_CACHE_HOME", home.join("cache"));
        command.stderr(std::fs::File::options().create(true).append(true).open(home.join("server.log"))?);
        Self::talk_to(command, hello)
    }

    pub fn talk_to(mut command: Command, hello: Value) -> Result<Self> {
        let mut server = Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?);
        let mut output = BufReader::new(server.0.stdout.take().context("the server has no output")?);
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                let _ = sender.send(message);
            }
        });
        let mut editor = Self {
            server,
            published: HashMap::new(),
            heard: Vec::new(),
            messages,
            versions: HashMap::new(),
            last_id: 0,
        };
        editor.ask("initialize", hello)?;
        editor.notify("initialized", json!({}))?;
        Ok(editor)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.server.0.stdin.as_mut().context("the server has no input")?.write_all(bytes)?)
    }

    fn send(&mut self, message: impl Into<Message>) -> Result<()> {
        let mut bytes = Vec::new();
        message.into().write(&mut bytes)?;
        self.write(&bytes)
    }

    pub fn notify(&mut self, method: &str, parameters: Value) -> Result<()> {
        self.send(Notification::new(method.into(), parameters))
    }

    /// Takes one message of the server's, and returns it if it is a response.
    fn receive(&mut self) -> Result<Option<Response>> {
        match self.messages.recv_timeout(PATIENCE).context("the server has nothing more to say")? {
            Message::Response(response) => return Ok(Some(response)),
            Message::Request(Request { id, method, params }) => {
                self.heard.push((method, params));
                self.send(Response::new_ok(id, ()))?;
            }
            Message::Notification(Notification { method, params }) if method == "textDocument/publishDiagnostics" => {
                self.published.insert(params["uri"].as_str().context("problems need a URI")?.to_owned(), params);
            }
            Message::Notification(Notification { method, params }) => self.heard.push((method, params)),
        }
        Ok(None)
    }

    pub fn try_asking(&mut self, method: &str, parameters: Value) -> Result<Result<Value, ResponseError>> {
        self.last_id += 1;
        self.send(Request::new(self.last_id.into(), method.into(), parameters))?;
        loop {
            if let Some(response) = self.receive()? {
                return Ok(response.response_result);
            }
        }
    }

    pub fn ask(&mut self, method: &str, parameters: Value) -> Result<Value> {
        self.try_asking(method, parameters)?.map_err(|error| anyhow::anyhow!("`{method}` failed: {}", error.message))
    }

    pub fn until(&mut self, holds: impl Fn(&Self) -> bool) -> Result<()> {
        while !holds(self) {
            self.receive().with_context(|| format!("its problems are {:#?}", self.published))?;
        }
        Ok(())
    }

    pub fn open(&mut self, path: &Path, text: &str) -> Result<()> {
        self.open_uri(&uri(path), text)
    }

    pub fn open_uri(&mut self, uri: &str, text: &str) -> Result<()> {
        self.versions.insert(uri.to_owned(), 1);
        let document = json!({ "uri": uri, "languageId": "wgsl", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }))
    }

    /// Each change has a `text`, and a `range` unless it replaces all.
    pub fn change(&mut self, path: &Path, changes: Value) -> Result<()> {
        let version = self.versions.get_mut(&uri(path)).context("the file is not open")?;
        *version += 1;
        let document = json!({ "uri": uri(path), "version": version });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }))
    }

    pub fn set_text(&mut self, path: &Path, text: &str) -> Result<()> {
        self.change(path, json!([{ "text": text }]))
    }

    /// `what` is `didSave` or `didClose`.
    pub fn tell(&mut self, what: &str, path: &Path) -> Result<()> {
        self.notify(&format!("textDocument/{what}"), json!({ "textDocument": { "uri": uri(path) } }))
    }

    /// Waits for the problems of an open file's present text.
    pub fn problems(&mut self, path: &Path) -> Result<Vec<Value>> {
        let uri = uri(path);
        self.until(|editor| editor.published.get(&uri).is_some_and(|last| last["version"] == editor.versions[&uri]))?;
        Ok(self.published[&uri]["diagnostics"].as_array().cloned().unwrap_or_default())
    }
}
