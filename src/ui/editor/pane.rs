//! This module owns the editor's open documents, and shows the pane around their text.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use egui::{Align, Frame, Layout, Margin, Rect, RichText, Ui, vec2};

use super::find::{self, FindBar};
use super::go_to_line::{self, LineBar};
use super::promotion::Promotion;
use super::question::{AnalysisThread, Analyzer};
use super::text_view::{self, Decorations, TextView};
use crate::diagnostic::{Diagnostic, Place, printable};
use crate::files::Document;
use crate::panel::controls;
use crate::panel::icons::{self, Icon};
use crate::panel::style::{Palette, muted, named, row_from_right, shorten};
use crate::source::embedded;
use crate::ui::command::{Command, FileCommand};
use crate::ui::inspector::InspectorState;
use crate::ui::keys::{self, Action, EditorAction, PaneAction};
use crate::ui::theme;
use crate::ui::view::View;

/// In a pane of fewer points, the header's buttons get a row of their own.
const ONE_ROW_HEADER_WIDTH: f32 = 420.0;

#[derive(Default)]
pub struct Editor {
    pub is_open: bool,
    /// The application fills this while the editor is open.
    pub documents: Vec<Document>,
    /// Until the user picks a file, the editor shows the effect's own.
    current: Option<PathBuf>,
    text_views: HashMap<PathBuf, TextView>,
    is_see_through: bool,
    wraps: bool,
    find_bar: Option<FindBar>,
    line_bar: Option<LineBar>,
    /// The key for Search was pressed in this frame.
    wants_search: bool,
    /// During a conflict, the user may look at this in place of their own text.
    disk_version: Option<DiskVersion>,
    /// A document had a conflict in the last frame.
    had_conflict: bool,
    /// The editor goes to this place once its file is open.
    destination: Option<Place>,
    /// Each jump to a definition started in this file and at this offset. The newest is last.
    jump_origins: Vec<(PathBuf, usize)>,
    analysis: AnalysisThread,
}

struct DiskVersion {
    document: Document,
    text_view: TextView,
}

fn file_name(path: &Path) -> String {
    printable(&path.file_name().unwrap_or_default().to_string_lossy())
}

impl Editor {
    pub fn go_to(&mut self, place: Place) {
        self.is_open = true;
        self.destination = Some(place);
    }

    /// While the editor has the focus, the keys for Save and Search are meant for it.
    pub fn has_focus(&self, ctx: &egui::Context) -> bool {
        let has_focus = |id| ctx.memory(|memory| memory.has_focus(id));
        self.is_open && (has_focus(text_view::id()) || has_focus(go_to_line::id()) || find::has_focus(ctx))
    }

    pub fn has_unsaved(&self) -> bool {
        self.documents.iter().any(Document::is_unsaved)
    }

    pub fn save(&self, commands: &mut Vec<Command>) {
        let unsaved = self.documents.iter().filter(|document| document.is_unsaved());
        commands.extend(unsaved.map(|document| Command::File(FileCommand::Save, document.path.clone())));
    }

    pub fn open_find_bar(&mut self) {
        self.wants_search = true;
    }

    /// Shows the editor as a pane that takes its room from the picture, unless it is see-through.
    pub fn show_beside(
        &mut self,
        ui: &mut Ui,
        view: &View,
        inspector: &mut InspectorState,
        commands: &mut Vec<Command>,
    ) {
        // A new conflict opens the editor, since hidden unsaved text would make a save from elsewhere seem to do nothing.
        let has_conflict = self.documents.iter().any(Document::has_conflict);
        self.is_open |= has_conflict && !self.had_conflict;
        self.had_conflict = has_conflict;
        if self.is_open && !self.is_see_through {
            let frame = Frame::new().fill(theme::SUNKEN).inner_margin(Margin::symmetric(8, 8));
            let width = ui.available_width();
            let pane = egui::Panel::right("code").frame(frame).default_size(width * 0.55);
            pane.size_range(width * 0.25..=width * 0.85).show(ui, |ui| {
                // In a tiny window the contents are cut off, and do not stretch the pane over its neighbours.
                self.contents(&mut ui.new_child(egui::UiBuilder::new()), view, inspector, commands);
                ui.take_available_space();
            });
        }
    }

    /// Shows the editor over the picture, if it is see-through.
    pub fn show_over(
        &mut self,
        ui: &mut Ui,
        picture: Rect,
        view: &View,
        inspector: &mut InspectorState,
        commands: &mut Vec<Command>,
    ) {
        if self.is_open && self.is_see_through {
            let mut over = ui.new_child(egui::UiBuilder::new().max_rect(picture.shrink(8.0)));
            over.set_clip_rect(picture);
            self.contents(&mut over, view, inspector, commands);
        }
    }

    fn index_of(&self, path: &Path) -> Option<usize> {
        self.documents.iter().position(|document| document.path == path)
    }

    fn follow_destination(&mut self) {
        let is_open = |place: &mut Place| self.documents.iter().any(|document| document.path == place.file.path);
        if let Some(place) = self.destination.take_if(is_open) {
            self.show_offset(place.file.path.clone(), place.range.start);
        }
    }

    fn show_offset(&mut self, path: PathBuf, offset: usize) {
        self.text_views.entry(path.clone()).or_default().go_to(offset..offset);
        self.current = Some(path);
    }

    fn text_view(&mut self, index: usize) -> &mut TextView {
        self.text_views.entry(self.documents[index].path.clone()).or_default()
    }

    /// Goes from the caret of the document on show to a declaration, and remembers the way back.
    fn jump_to(&mut self, index: usize, declaration: Place) {
        let origin = (self.documents[index].path.clone(), self.text_view(index).caret.head);
        self.jump_origins.push(origin);
        // The application opens only the files that the effect includes, which a library file need not be yet.
        let file = &declaration.file;
        if embedded::is_library(&file.path) && self.index_of(&file.path).is_none() {
            self.documents.push(Document::read_only(&file.path, &file.text));
        }
        self.destination = Some(declaration);
    }

    /// Obeys the keys that are for the whole pane. They work without the focus too, unless another field has it.
    fn take_keys(&mut self, ctx: &egui::Context, index: usize) {
        if std::mem::take(&mut self.wants_search) {
            self.start_search(ctx, index, false);
        }
        if ctx.text_edit_focused() && !self.has_focus(ctx) {
            return;
        }
        for action in keys::take_pane_actions(ctx) {
            match action {
                PaneAction::Replace => self.start_search(ctx, index, true),
                PaneAction::GoToLine => self.line_bar = Some(LineBar::open(ctx)),
                PaneAction::ToggleWrapping => self.wraps = !self.wraps,
                PaneAction::GoToDefinition => self.text_view(index).definition.is_wanted = true,
                PaneAction::GoBack => {
                    if let Some((path, offset)) = self.jump_origins.pop() {
                        self.show_offset(path, offset);
                        ctx.request_repaint();
                    }
                }
            }
        }
    }

    fn start_search(&mut self, ctx: &egui::Context, index: usize, replaces: bool) {
        let selection = self.text_view(index).caret.selection();
        let selected = self.documents[index].text().get(selection).unwrap_or_default();
        self.find_bar.get_or_insert_default().start(ctx, selected, replaces);
    }

    fn contents(&mut self, ui: &mut Ui, view: &View, inspector: &mut InspectorState, commands: &mut Vec<Command>) {
        if self.documents.is_empty() {
            return ui.take_available_space();
        }
        self.follow_destination();
        let index = self.index_of(self.current.as_deref().unwrap_or(view.path)).unwrap_or(0);
        self.take_keys(ui.ctx(), index);
        let frame = Frame::new().fill(theme::SUNKEN.gamma_multiply(0.85)).corner_radius(4);
        frame.show(ui, |ui| {
            self.header(ui, index, view, commands);
            self.conflict(ui, index, commands);
            let document = &mut self.documents[index];
            let text_view = self.text_views.entry(document.path.clone()).or_default();
            self.find_bar.take_if(|bar| !bar.show(ui, document, text_view));
            self.line_bar.take_if(|bar| !bar.show(ui, document, text_view));
        });
        if let Some(worst) = view.problems.iter().min_by_key(|problem| problem.severity) {
            let footer = egui::Panel::bottom("problem").frame(frame.inner_margin(4));
            footer.resizable(false).show_separator_line(false).show(ui, |ui| self.footer(ui, worst));
        }
        let decorations = Decorations {
            problems: view.problems,
            query: self.find_bar.as_ref().map(|bar| &bar.query),
            wraps: self.wraps,
            is_see_through: self.is_see_through,
        };
        let effect = self.documents[self.index_of(view.path).unwrap_or(0)].path.clone();
        let analyzer = Analyzer { thread: &self.analysis, effect: &effect, options: &view.parameter_store.options };
        if let Some(DiskVersion { document, text_view }) = &mut self.disk_version {
            text_view.show(ui, document, &Decorations { problems: &[], ..decorations }, inspector, &analyzer);
            return;
        }
        let document = &mut self.documents[index];
        let text_view = self.text_views.entry(document.path.clone()).or_default();
        if let Some(declaration) = text_view.show(ui, document, &decorations, inspector, &analyzer) {
            self.jump_to(index, declaration);
            ui.request_repaint();
        }
    }

    fn footer(&mut self, ui: &mut Ui, problem: &Diagnostic) {
        let place = problem.place();
        let message = shorten(&printable(&problem.message), 300);
        let text = RichText::new(format!("{}:{}  {message}", file_name(&place.file.path), place.line()));
        let link = ui.link(text.color(Palette::of(ui).for_severity(problem.severity)));
        if link.on_hover_text(problem.summary()).clicked() {
            self.destination = Some(place.clone());
        }
        if let Some(advice) = problem.notes.first() {
            ui.label(muted(shorten(&printable(advice), 300)));
        }
    }

    fn header(&mut self, ui: &mut Ui, index: usize, view: &View, commands: &mut Vec<Command>) {
        let fits_one_row = ui.available_width() >= ONE_ROW_HEADER_WIDTH;
        row_from_right(ui, |ui| {
            let tooltip = keys::tooltip(ui.ctx(), "Close", Action::ToggleEditor);
            if icons::button(ui, Icon::Close, "Close the editor", &tooltip).clicked() {
                self.is_open = false;
            }
            if fits_one_row {
                self.buttons(ui, index, view, commands);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| self.file_picker(ui, index));
        });
        if !fits_one_row {
            let row = vec2(ui.available_width(), theme::ROW);
            let layout = Layout::right_to_left(Align::Center).with_main_wrap(true);
            ui.allocate_ui_with_layout(row, layout, |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
                ui.spacing_mut().button_padding.x = 3.0;
                ui.spacing_mut().item_spacing.x = 2.0;
                self.buttons(ui, index, view, commands);
            });
        }
        if let Some(reason) = self.documents[index].lock {
            ui.label(muted(reason));
        }
    }

    /// The buttons are added from right to left.
    fn buttons(&mut self, ui: &mut Ui, index: usize, view: &View, commands: &mut Vec<Command>) {
        ui.toggle_value(&mut self.is_see_through, "See-through").on_hover_text("Show the code over the picture");
        let tooltip = keys::editor_tooltip(ui.ctx(), "Wrap long lines", EditorAction::Pane(PaneAction::ToggleWrapping));
        ui.toggle_value(&mut self.wraps, "Wrap").on_hover_text(tooltip);
        let save = named(ui.add_enabled(self.has_unsaved(), egui::Button::new("Save")), "Save the code");
        if save.on_hover_text(keys::tooltip(ui.ctx(), "Save", Action::Save)).clicked() {
            self.save(commands);
        }
        self.promotion_button(ui, index, view);
    }

    /// Offers to turn the number at the caret into a parameter.
    fn promotion_button(&mut self, ui: &mut Ui, index: usize, view: &View) {
        let document = &mut self.documents[index];
        let text_view = self.text_views.entry(document.path.clone()).or_default();
        let Some(effect) = view.parameter_store.effect().filter(|_| document.lock.is_none()) else { return };
        let Some(promotion) = Promotion::at(document, text_view.caret.head, effect) else { return };
        let hint = format!("Turns {} into a parameter called {}", promotion.number, promotion.name);
        if ui.button(RichText::new("Make a slider").color(theme::ACCENT)).on_hover_text(hint).clicked() {
            text_view.go_to(promotion.apply(document));
        }
    }

    fn file_picker(&mut self, ui: &mut Ui, index: usize) {
        let title = |document: &Document| file_name(&document.path) + if document.is_unsaved() { " •" } else { "" };
        let picker = controls::drop_down(ui, "file").selected_text(title(&self.documents[index])).show_ui(ui, |ui| {
            for (other, document) in self.documents.iter().enumerate() {
                if ui.selectable_label(other == index, title(document)).clicked() {
                    self.current = Some(document.path.clone());
                }
            }
        });
        named(picker.response, "File");
    }

    /// Asks how to settle a conflict. The document on show is asked about before any other.
    fn conflict(&mut self, ui: &mut Ui, index: usize, commands: &mut Vec<Command>) {
        let mut documents = std::iter::once(&self.documents[index]).chain(&self.documents);
        let Some(document) = documents.find(|document| document.has_conflict()) else {
            self.disk_version = None;
            return;
        };
        theme::card(theme::WARNING).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.label(format!("{} has changed on disk, and you have unsaved changes here.", file_name(&document.path)));
            ui.horizontal_wrapped(|ui| {
                let mut choice = |name: &str, hint: &str, command: FileCommand| {
                    if ui.button(name).on_hover_text(hint).clicked() {
                        commands.push(Command::File(command, document.path.clone()));
                    }
                };
                choice("Keep mine", "Saves over the file. Undo brings its version back.", FileCommand::KeepMine);
                choice("Take the file's", "Undo brings your version back.", FileCommand::TakeTheirs);
                choice("Keep both", "Saves yours under another name, and takes the file's.", FileCommand::KeepBoth);
                if ui.selectable_label(self.disk_version.is_some(), "Look at the file's").clicked() {
                    let text = document.conflicting_text().filter(|_| self.disk_version.is_none());
                    self.disk_version = text.map(|text| DiskVersion {
                        document: Document::read_only(Path::new(""), &text),
                        text_view: TextView::default(),
                    });
                }
            });
        });
    }
}
