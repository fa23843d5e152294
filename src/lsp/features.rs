//! This module answers the editor's questions about one document, by asking `analysis`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gen_lsp_types::{
    self as lsp, CompletionItem, CompletionItemKind, CompletionTriggerKind, Location, Position, SymbolKind, TextEdit,
    Uri,
};

use super::columns::Columns;
use super::documents::Documents;
use super::markdown::markup;
use super::settings::Client;
use crate::analysis::problems::shaders_around;
use crate::analysis::{self, Kind, Symbol};
use crate::files::disk;

/// This is an open document of WGSL. An error is a sentence for the user.
pub struct Features<'a> {
    pub uri: &'a Uri,
    pub analysis: analysis::Document<'a>,
    pub columns: Columns<'a>,
    pub documents: &'a Documents,
    pub client: &'a Client,
}

/// Tells whether the file may hold WGSL. Presets, GLSL and HLSL only have problems.
pub fn serves(path: &Path) -> bool {
    let others = disk::GLSL_ENDINGS.iter().chain(&disk::HLSL_ENDINGS);
    !others.chain(&["vs", "shader", "json", "jsonc"]).any(|ending| disk::has_ending(path, ending))
}

impl Features<'_> {
    fn documentation(&self, docs: &str) -> Option<lsp::Documentation> {
        (!docs.is_empty()).then(|| lsp::Documentation::MarkupContent(markup("", docs, self.client.shows_markdown)))
    }

    pub fn complete(&self, at: Position, context: Option<lsp::CompletionContext>) -> Option<lsp::CompletionList> {
        let completions = self.analysis.complete(self.columns.offset(at)).ok()?;
        // Most of the signs that open a list are also operators, after which nobody wants every name.
        let is_from_sign =
            context.is_some_and(|context| context.trigger_kind == CompletionTriggerKind::TriggerCharacter);
        if is_from_sign && !completions.is_specific {
            return None;
        }
        let range = self.columns.range(completions.range);
        let item = |(rank, completion): (usize, analysis::Completion)| CompletionItem {
            kind: Some(completion_kind(completion.kind)),
            detail: Some(completion.detail).filter(|detail| !detail.is_empty()),
            documentation: self.documentation(&completion.docs),
            sort_text: Some(format!("{rank:05}")),
            text_edit: Some(lsp::CompletionItemTextEdit::TextEdit(TextEdit {
                range,
                new_text: completion.label.clone(),
            })),
            additional_text_edits: completion
                .include
                .map(|edit| vec![TextEdit { range: self.columns.range(edit.place.range), new_text: edit.text }]),
            label: completion.label,
            ..Default::default()
        };
        // The items are filtered by what has been typed, so the editor must ask again after each letter.
        let items = completions.items.into_iter().enumerate().map(item).collect();
        Some(lsp::CompletionList { is_incomplete: true, items, ..Default::default() })
    }

    pub fn hover(&self, at: Position) -> Option<lsp::Hover> {
        let hover = self.analysis.hover(self.columns.offset(at)).ok()??;
        let contents = lsp::Contents::MarkupContent(markup(&hover.code, &hover.docs, self.client.shows_markdown));
        Some(lsp::Hover { contents, range: Some(self.columns.range(hover.range)) })
    }

    pub fn signature(&self, at: Position) -> Option<lsp::SignatureHelp> {
        let help = self.analysis.signature(self.columns.offset(at)).ok()??;
        let information = |signature: analysis::Signature| {
            let column = |offset: usize| self.columns.encoding.length(&signature.label[..offset]);
            let parameter = |bytes: &std::ops::Range<usize>| lsp::ParameterInformation {
                label: lsp::ParameterInformationLabel::Tuple((column(bytes.start), column(bytes.end))),
                documentation: None,
            };
            lsp::SignatureInformation {
                parameters: Some(signature.parameters.iter().map(parameter).collect()),
                documentation: self.documentation(&signature.docs),
                active_parameter: None,
                label: signature.label,
            }
        };
        Some(lsp::SignatureHelp {
            signatures: help.signatures.into_iter().map(information).collect(),
            active_signature: Some(help.active as u32),
            active_parameter: Some(lsp::ActiveParameter::Int(help.argument as u32)),
        })
    }

    pub fn definition(&self, at: Position) -> Option<Location> {
        self.documents.location(&self.analysis.definition(self.columns.offset(at)).ok()??)
    }

    /// Returns the other files of WGSL in which a name of this one may be used.
    fn neighbours(&self) -> Vec<PathBuf> {
        let open = self.documents.of_user().map(|document| document.file.path.clone());
        let all = open.chain(shaders_around(self.analysis.path, &self.client.folders));
        let mut seen = HashSet::new();
        all.filter(|path| disk::has_ending(path, "wgsl") && seen.insert(disk::identity(path))).collect()
    }

    pub fn references(&self, at: Position, with_declaration: bool) -> Option<Vec<Location>> {
        let references = self.analysis.references(self.columns.offset(at), &self.neighbours()).ok()?;
        let wanted = references.iter().filter(|reference| with_declaration || !reference.is_declaration);
        Some(wanted.filter_map(|reference| self.documents.location(&reference.place)).collect())
    }

    pub fn highlights(&self, at: Position) -> Option<Vec<lsp::DocumentHighlight>> {
        let references = self.analysis.references(self.columns.offset(at), &[]).ok()?;
        let locations = references.iter().filter_map(|reference| self.documents.location(&reference.place));
        let here = locations.filter(|location| location.uri == *self.uri);
        Some(here.map(|location| lsp::DocumentHighlight { range: location.range, kind: None }).collect())
    }

    pub fn symbols(&self) -> Option<lsp::DocumentSymbolResponse> {
        let symbols = self.analysis.symbols().ok()?;
        Some(if self.client.nests_symbols {
            lsp::DocumentSymbolResponse::DocumentSymbolList(
                symbols.into_iter().map(|symbol| self.nested(symbol)).collect(),
            )
        } else {
            let with_children = |symbol| std::iter::once((symbol, None)).chain(Self::children_of(symbol));
            let flat = symbols.iter().flat_map(with_children).map(|(symbol, parent)| self.flat(symbol, parent));
            lsp::DocumentSymbolResponse::SymbolInformationList(flat.collect())
        })
    }

    fn children_of(parent: &Symbol) -> impl Iterator<Item = (&Symbol, Option<&Symbol>)> {
        parent.children.iter().map(move |child| (child, Some(parent)))
    }

    #[expect(deprecated, reason = "the struct has a deprecated field, and no default")]
    fn nested(&self, symbol: Symbol) -> lsp::DocumentSymbol {
        lsp::DocumentSymbol {
            name: symbol.name,
            detail: Some(symbol.detail),
            kind: symbol_kind(symbol.kind),
            tags: None,
            deprecated: None,
            range: self.columns.range(symbol.range),
            selection_range: self.columns.range(symbol.name_range),
            children: Some(symbol.children.into_iter().map(|child| self.nested(child)).collect()),
        }
    }

    #[expect(deprecated, reason = "the struct has a deprecated field, and no default")]
    fn flat(&self, symbol: &Symbol, parent: Option<&Symbol>) -> lsp::SymbolInformation {
        lsp::SymbolInformation {
            deprecated: None,
            location: Location { uri: self.uri.clone(), range: self.columns.range(symbol.range.clone()) },
            base_symbol_information: lsp::BaseSymbolInformation {
                name: symbol.name.clone(),
                kind: symbol_kind(symbol.kind),
                tags: None,
                container_name: parent.map(|parent| parent.name.clone()),
            },
        }
    }

    pub fn colors(&self) -> Option<Vec<lsp::ColorInformation>> {
        let information = |swatch: analysis::Swatch| {
            let [red, green, blue, alpha] = swatch.rgba;
            lsp::ColorInformation {
                range: self.columns.range(swatch.range),
                color: lsp::Color { red, green, blue, alpha },
            }
        };
        Some(self.analysis.colors().ok()?.into_iter().map(information).collect())
    }

    pub fn recolor(&self, range: lsp::Range, color: lsp::Color) -> Option<lsp::ColorPresentation> {
        let rgba = [color.red, color.green, color.blue, color.alpha];
        let text = self.analysis.recolor(self.columns.offsets(range), rgba).ok()??;
        let text_edit = Some(TextEdit { range, new_text: text.clone() });
        Some(lsp::ColorPresentation { label: text, text_edit, additional_text_edits: None })
    }

    pub fn prepare_rename(&self, at: Position) -> Result<lsp::Range, String> {
        Ok(self.columns.range(self.analysis.prepare_rename(self.columns.offset(at))?))
    }

    pub fn rename(&self, at: Position, new_name: &str) -> Result<lsp::WorkspaceEdit, String> {
        let edits = self.analysis.rename(self.columns.offset(at), new_name, &self.neighbours())?;
        Ok(self.documents.workspace_edit(edits.into_iter().map(|edit| (edit.place, edit.text))))
    }
}

fn completion_kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Function => CompletionItemKind::Function,
        Kind::Struct => CompletionItemKind::Struct,
        Kind::Type => CompletionItemKind::Class,
        Kind::Member => CompletionItemKind::Field,
        Kind::Variable | Kind::Parameter => CompletionItemKind::Variable,
        Kind::Constant => CompletionItemKind::Constant,
        Kind::Keyword => CompletionItemKind::Keyword,
        Kind::Annotation => CompletionItemKind::Property,
        Kind::Value => CompletionItemKind::EnumMember,
        Kind::File => CompletionItemKind::File,
        Kind::Folder => CompletionItemKind::Folder,
    }
}

fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Function => SymbolKind::Function,
        Kind::Struct => SymbolKind::Struct,
        Kind::Type => SymbolKind::Class,
        Kind::Member => SymbolKind::Field,
        Kind::Constant => SymbolKind::Constant,
        _ => SymbolKind::Variable,
    }
}
