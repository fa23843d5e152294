//! This module holds the server's state, and the loop that takes messages, problems and windows' news in turn.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};

use gen_lsp_types::{self as lsp, TextDocumentIdentifier, TextDocumentPositionParams};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde_json::{Value, from_value, json};

use super::diagnostics::Diagnostics;
use super::documents::Documents;
use super::features::{self, Features};
use super::handshake;
use super::library_copies::LibraryCopies;
use super::problem_thread::{NumberedFindings, ProblemThread};
use super::settings::{Client, Settings};
use super::windows::Windows;
use super::{transport, uri};
use crate::analysis::problems::Workspace;
use crate::link::LinkFolder;
use crate::source::Options;
use crate::stack::catch_panic;
use crate::{analysis, diagnostic};

const REFRESH_HINTS: &str = "workspace/inlayHint/refresh";

pub struct ServerOptions {
    pub include_dirs: Vec<PathBuf>,
    /// Copies of the library are kept here.
    pub library_folder: Option<PathBuf>,
    pub link_folder: LinkFolder,
}

enum Event {
    Message(Message),
    EndOfInput,
    Findings(NumberedFindings),
    WindowNews,
}

/// Serves one editor on standard input and output. Returns whether the editor shut the server down before it left.
/// Call this on a thread from [`crate::stack::spawn`].
pub fn run(options: ServerOptions) -> io::Result<bool> {
    let (events, inbox) = mpsc::channel();
    let from_editor = events.clone();
    std::thread::Builder::new().name("editor".into()).spawn(move || {
        transport::read_all(io::stdin().lock(), |message| _ = from_editor.send(Event::Message(message)));
        let _ = from_editor.send(Event::EndOfInput);
    })?;
    let mut server = Server::start(options, events)?;
    for event in inbox {
        let outcome = catch_panic(|| match event {
            Event::EndOfInput => server.has_ended = true,
            Event::Message(Message::Request(request)) => server.respond(request),
            Event::Message(Message::Notification(notification)) => server.take_notification(notification),
            Event::Message(Message::Response(response)) => server.take_response(&response),
            Event::Findings(findings) => server.take_findings(findings),
            Event::WindowNews => server.take_window_news(),
        });
        if let Err(reason) = outcome {
            diagnostic::say(reason);
        }
        if server.has_ended {
            break;
        }
    }
    Ok(server.phase == Phase::ShutDown)
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

/// The editor is asked for one refresh of its hints at a time, since values change ten times a second.
#[derive(Clone, Copy, PartialEq)]
enum HintRefresh {
    Idle,
    Asked,
    AskedAndOutdated,
}

struct Refusal(ErrorCode, String);

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self(ErrorCode::InvalidParams, error.to_string())
    }
}

struct Server {
    phase: Phase,
    has_ended: bool,
    client: Client,
    settings: Settings,
    /// These come from the command line.
    include_dirs: Vec<PathBuf>,
    documents: Documents,
    /// These are the options for reading any effect, with the texts of all open documents.
    reading: Options,
    /// This has the effect of each open document that is a part of one.
    effects: HashMap<PathBuf, PathBuf>,
    problems: ProblemThread,
    diagnostics: Diagnostics,
    windows: Windows,
    hint_refresh: HintRefresh,
}

impl Server {
    fn start(options: ServerOptions, events: Sender<Event>) -> io::Result<Self> {
        let from_windows = events.clone();
        Ok(Self {
            phase: Phase::Starting,
            has_ended: false,
            client: Client::new(&Value::Null),
            settings: Settings::default(),
            include_dirs: options.include_dirs,
            documents: Documents::new(LibraryCopies { folder: options.library_folder }),
            reading: Options::default(),
            effects: HashMap::new(),
            problems: ProblemThread::start(move |findings| _ = events.send(Event::Findings(findings)))?,
            diagnostics: Diagnostics::default(),
            windows: Windows::start(options.link_folder, move || _ = from_windows.send(Event::WindowNews))?,
            hint_refresh: HintRefresh::Idle,
        })
    }

    fn respond(&mut self, Request { id, method, params }: Request) {
        let answer = catch_panic(|| match (self.phase, &*method) {
            (Phase::Starting, "initialize") => Ok(self.initialize(&params)),
            (Phase::Starting, _) => {
                Err(Refusal(ErrorCode::ServerNotInitialized, "`initialize` must come first".into()))
            }
            (Phase::ShutDown, _) => Err(Refusal(ErrorCode::InvalidRequest, "the server has been shut down".into())),
            (Phase::Running, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (Phase::Running, _) => self.answer(&method, params),
        });
        transport::send(match answer.unwrap_or_else(|reason| Err(Refusal(ErrorCode::InternalError, reason))) {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn initialize(&mut self, parameters: &Value) -> Value {
        self.phase = Phase::Running;
        self.client = Client::new(parameters);
        self.documents.encoding = self.client.encoding;
        self.take_settings(&parameters["initializationOptions"]);
        handshake::answer(self.client.encoding)
    }

    fn answer(&self, method: &str, parameters: Value) -> Result<Value, Refusal> {
        let failed = |reason| Refusal(ErrorCode::RequestFailed, reason);
        match method {
            "textDocument/completion" => {
                let asked: lsp::CompletionParams = from_value(parameters)?;
                json_of(
                    self.at(&asked.text_document_position_params, |features, at| features.complete(at, asked.context)),
                )
            }
            "textDocument/hover" => json_of(self.at(&from_value(parameters)?, |features, at| features.hover(at))),
            "textDocument/signatureHelp" => {
                json_of(self.at(&from_value(parameters)?, |features, at| features.signature(at)))
            }
            "textDocument/definition" => {
                json_of(self.at(&from_value(parameters)?, |features, at| features.definition(at)))
            }
            "textDocument/documentHighlight" => {
                json_of(self.at(&from_value(parameters)?, |features, at| features.highlights(at)))
            }
            "textDocument/references" => {
                let asked: lsp::ReferenceParams = from_value(parameters)?;
                let with_declaration = asked.context.include_declaration;
                json_of(
                    self.at(&asked.text_document_position_params, |features, at| {
                        features.references(at, with_declaration)
                    }),
                )
            }
            "textDocument/prepareRename" => {
                let range = self.at(&from_value(parameters)?, |features, at| Some(features.prepare_rename(at)));
                json_of(range.transpose().map_err(failed)?)
            }
            "textDocument/rename" => {
                let lsp::RenameParams { text_document_position_params: place, new_name, .. } = from_value(parameters)?;
                json_of(
                    self.at(&place, |features, at| Some(features.rename(at, &new_name))).transpose().map_err(failed)?,
                )
            }
            "textDocument/documentSymbol" => {
                let asked: lsp::DocumentSymbolParams = from_value(parameters)?;
                json_of(self.features(&asked.text_document).and_then(|features| features.symbols()))
            }
            "textDocument/documentColor" => {
                let asked: lsp::DocumentColorParams = from_value(parameters)?;
                json_of(self.features(&asked.text_document).and_then(|features| features.colors()).unwrap_or_default())
            }
            "textDocument/colorPresentation" => {
                let lsp::ColorPresentationParams { text_document, range, color, .. } = from_value(parameters)?;
                json_of(self.features(&text_document).and_then(|features| features.recolor(range, color)).as_slice())
            }
            "textDocument/codeAction" => {
                // Editors send problems back in shapes of their own, and we have ours.
                let document: TextDocumentIdentifier = from_value(parameters["textDocument"].clone())?;
                json_of(self.diagnostics.fixes(
                    &document.uri,
                    from_value(parameters["range"].clone())?,
                    &self.documents,
                ))
            }
            "textDocument/inlayHint" => {
                let lsp::InlayHintParams { text_document, range, .. } = from_value(parameters)?;
                let document = self.documents.get(&text_document.uri);
                json_of(document.map(|document| self.windows.hints(document, self.documents.columns(document), range)))
            }
            _ => Err(Refusal(ErrorCode::MethodNotFound, format!("there is no request `{method}`"))),
        }
    }

    fn features<'a>(&'a self, asked: &'a TextDocumentIdentifier) -> Option<Features<'a>> {
        let document = self.documents.get(&asked.uri).filter(|document| features::serves(&document.file.path))?;
        let path = &document.file.path;
        Some(Features {
            uri: &asked.uri,
            analysis: analysis::Document { path, root: self.effects.get(path).unwrap_or(path), options: &self.reading },
            columns: self.documents.columns(document),
            documents: &self.documents,
            client: &self.client,
        })
    }

    fn at<T>(
        &self,
        place: &TextDocumentPositionParams,
        ask: impl FnOnce(&Features, lsp::Position) -> Option<T>,
    ) -> Option<T> {
        ask(&self.features(&place.text_document)?, place.position)
    }

    fn take_notification(&mut self, Notification { method, params }: Notification) {
        if method == "exit" {
            self.has_ended = true;
        } else if self.phase == Phase::Running
            && let Err(error) = self.obey(&method, params)
        {
            diagnostic::say(format_args!("skipped a `{method}` that cannot be read: {error}"));
        }
    }

    fn obey(&mut self, method: &str, parameters: Value) -> serde_json::Result<()> {
        match method {
            "initialized" if self.client.watches_files => handshake::ask_to_watch_files(),
            "textDocument/didOpen" => {
                let lsp::DidOpenTextDocumentParams { text_document } = from_value(parameters)?;
                self.diagnostics.note_open(&text_document.uri);
                self.documents.open(text_document);
            }
            "textDocument/didChange" => {
                let lsp::DidChangeTextDocumentParams { text_document, content_changes } = from_value(parameters)?;
                self.documents.change(
                    &text_document.text_document_identifier.uri,
                    text_document.version,
                    content_changes,
                );
            }
            "textDocument/didSave" => {
                let lsp::DidSaveTextDocumentParams { text_document, .. } = from_value(parameters)?;
                self.documents.note_save(&text_document.uri);
                self.note_disk_change(&text_document.uri);
            }
            "textDocument/didClose" => {
                let lsp::DidCloseTextDocumentParams { text_document } = from_value(parameters)?;
                self.documents.close(&text_document.uri);
            }
            "workspace/didChangeWatchedFiles" => {
                let lsp::DidChangeWatchedFilesParams { changes } = from_value(parameters)?;
                changes.iter().for_each(|change| self.note_disk_change(&change.uri));
            }
            "workspace/didChangeConfiguration" => self.take_settings(&parameters["settings"]),
            _ => return Ok(()),
        }
        self.windows.share_texts(&self.documents, self.settings.follow_typing);
        self.check();
        Ok(())
    }

    fn note_disk_change(&self, uri: &lsp::Uri) {
        if let Some(path) = uri::to_path(uri) {
            self.problems.note_disk_change(path);
        }
    }

    fn take_settings(&mut self, json: &Value) {
        if let Err(error) = self.settings.update(json) {
            transport::warn(format_args!(
                "`followTyping` must be true or false, and `includeDirs` a list of folders: {error}"
            ));
        }
        let top = self.client.folders.first().cloned().unwrap_or_default();
        let chosen = self.settings.include_dirs.iter().map(|folder| top.join(folder));
        self.reading.include_dirs = self.include_dirs.iter().cloned().chain(chosen).collect();
    }

    /// Has the problems of the present texts worked out.
    fn check(&mut self) {
        self.reading.unsaved =
            self.documents.of_user().map(|document| (document.file.path.clone(), document.text.clone())).collect();
        let folders = self.client.folders.clone();
        self.problems.check(Workspace { options: self.reading.clone(), folders, shown: self.windows.effects() });
    }

    fn take_findings(&mut self, numbered: NumberedFindings) {
        if let Some(findings) = self.problems.if_current(numbered) {
            self.effects = findings.effects;
            self.diagnostics.publish(findings.problems, &self.documents);
        }
    }

    fn take_window_news(&mut self) {
        let news = self.windows.take_news();
        self.windows.share_texts(&self.documents, self.settings.follow_typing);
        if news.effects {
            self.check();
        }
        if news.values && self.client.refreshes_hints {
            self.refresh_hints();
        }
    }

    fn refresh_hints(&mut self) {
        if self.hint_refresh == HintRefresh::Idle {
            transport::ask(REFRESH_HINTS, json!(null));
            self.hint_refresh = HintRefresh::Asked;
        } else {
            self.hint_refresh = HintRefresh::AskedAndOutdated;
        }
    }

    fn take_response(&mut self, response: &Response) {
        if response.id == transport::id_of(REFRESH_HINTS)
            && std::mem::replace(&mut self.hint_refresh, HintRefresh::Idle) == HintRefresh::AskedAndOutdated
        {
            self.refresh_hints();
        }
    }
}

fn json_of(answer: impl Serialize) -> Result<Value, Refusal> {
    serde_json::to_value(answer).map_err(|error| Refusal(ErrorCode::InternalError, error.to_string()))
}
