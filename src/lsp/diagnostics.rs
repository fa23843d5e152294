//! This module shows problems in the editor, and offers their fixes.

use std::collections::HashMap;

use gen_lsp_types::{
    self as lsp, CodeAction, CodeActionKind, DiagnosticRelatedInformation, DiagnosticSeverity, Location,
    PublishDiagnosticsParams, Uri,
};

use super::documents::Documents;
use super::transport;
use crate::diagnostic::{Diagnostic, Label, Severity};

/// This is what the editor was last told about one file.
#[derive(PartialEq)]
struct Published {
    version: Option<i32>,
    diagnostics: Vec<lsp::Diagnostic>,
}

#[derive(Default)]
pub struct Diagnostics {
    published: HashMap<Uri, Published>,
    problems: Vec<Diagnostic>,
}

impl Diagnostics {
    /// Tells the editor about each file whose text or problems have changed.
    pub fn publish(&mut self, problems: Vec<Diagnostic>, documents: &Documents) {
        let known = self.published.keys().chain(documents.uris());
        let mut by_file: HashMap<Uri, Vec<lsp::Diagnostic>> = known.map(|uri| (uri.clone(), Vec::new())).collect();
        for problem in &problems {
            if let Some(Location { uri, range }) = documents.location(problem.place()) {
                by_file.entry(uri).or_default().push(converted(problem, range, documents));
            }
        }
        for (uri, diagnostics) in by_file {
            let version = documents.get(&uri).map(|document| document.version);
            let new = Published { version, diagnostics };
            if self.published.get(&uri) != Some(&new) {
                let parameters =
                    PublishDiagnosticsParams { uri: uri.clone(), version, diagnostics: new.diagnostics.clone() };
                transport::notify("textDocument/publishDiagnostics", parameters);
                self.published.insert(uri, new);
            }
        }
        self.published.retain(|_, published| published.version.is_some() || !published.diagnostics.is_empty());
        self.problems = problems;
    }

    /// An editor may drop the problems of a file that it closes, so they are sent again if it opens that once more.
    pub fn note_open(&mut self, uri: &Uri) {
        self.published.remove(uri);
    }

    /// Returns the fixes of the problems on the lines of `range`. A fix for a text that has changed since is left out.
    pub fn fixes(&self, uri: &Uri, range: lsp::Range, documents: &Documents) -> Vec<CodeAction> {
        let touches = |location: Location| {
            location.uri == *uri
                && location.range.start.line <= range.end.line
                && range.start.line <= location.range.end.line
        };
        let is_near = |problem: &&Diagnostic| {
            problem.labels().iter().filter_map(|label| documents.location(&label.place)).any(touches)
        };
        let mut actions = Vec::new();
        for problem in self.problems.iter().filter(|problem| !problem.fixes.is_empty()).filter(is_near) {
            let Some(location) = documents.location(problem.place()) else { continue };
            let current = problem
                .fixes
                .iter()
                .filter(|fix| fix.edits.iter().all(|(place, _)| documents.has_text_of(&place.file)));
            actions.extend(current.map(|fix| CodeAction {
                title: fix.title.clone(),
                kind: Some(CodeActionKind::QuickFix),
                diagnostics: Some(vec![converted(problem, location.range, documents)]),
                is_preferred: Some(problem.fixes.len() == 1),
                edit: Some(documents.workspace_edit(fix.edits.clone())),
                ..Default::default()
            }));
        }
        actions
    }
}

fn converted(problem: &Diagnostic, range: lsp::Range, documents: &Documents) -> lsp::Diagnostic {
    let related = |Label { place, message }: &Label| {
        Some(DiagnosticRelatedInformation { location: documents.location(place)?, message: message.clone() })
    };
    let lines: Vec<&str> = std::iter::once(&problem.message).chain(&problem.notes).map(String::as_str).collect();
    lsp::Diagnostic {
        range,
        severity: Some(match problem.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
        }),
        source: Some("shaderlive".into()),
        message: lsp::Message::String(lines.join("\n")),
        related_information: Some(problem.labels()[1..].iter().filter_map(related).collect()),
        ..Default::default()
    }
}
