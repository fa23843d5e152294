//! The editor pane: the effect and its includes, with the picked pixel's values under their lines.

mod highlight;
mod literal;
mod notes;
mod page;
mod typing;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use egui::{Align, Key, Layout, Margin, Rect, RichText, TextEdit, Ui};

use super::icons::{self, Icon};
use super::inspect::Inspect;
use super::keys::{self, Action};
use super::panel::row_from_right;
use super::theme::{self, muted, named};
use super::{Command, View, controls, overlay};
use crate::diagnostic::{Place, printable};
use crate::files::Document;
use page::Page;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileCommand {
    Save,
    KeepMine,
    TakeTheirs,
    KeepBoth,
}

#[derive(Default)]
pub struct Editor {
    pub is_open: bool,
    /// The window fills this while the editor is open.
    pub documents: Vec<Document>,
    current: Option<PathBuf>,
    pages: HashMap<PathBuf, Page>,
    is_see_through: bool,
    /// What is looked for, while the find bar shows.
    query: Option<String>,
    focuses_query: bool,
    /// While both have changed: the disk's version, to look at.
    rival: Option<(Document, Page)>,
    /// In the last frame.
    had_conflict: bool,
    /// A place to go to once its file is open.
    destination: Option<Place>,
}

fn file_name(path: &Path) -> String {
    printable(&path.file_name().unwrap_or_default().to_string_lossy())
}

impl Editor {
    pub fn go_to(&mut self, place: Place) {
        (self.is_open, self.destination) = (true, Some(place));
    }

    /// Whether Save and Search are meant for it.
    pub(super) fn has_keys(&self, ctx: &egui::Context) -> bool {
        self.is_open && ctx.memory(|memory| memory.has_focus(page::id()) || memory.has_focus(query_id()))
    }

    pub fn has_unsaved(&self) -> bool {
        self.documents.iter().any(Document::is_unsaved)
    }

    pub(super) fn save(&self, commands: &mut Vec<Command>) {
        let unsaved = self.documents.iter().filter(|document| document.is_unsaved());
        commands.extend(unsaved.map(|document| Command::File(FileCommand::Save, document.path.clone())));
    }

    pub(super) fn find(&mut self) {
        (self.query, self.focuses_query) = (Some(self.query.take().unwrap_or_default()), true);
    }

    /// As a pane, which takes its room from the picture.
    pub(super) fn show_beside(&mut self, ui: &mut Ui, view: &View, inspect: &mut Inspect, commands: &mut Vec<Command>) {
        // Unseen, unsaved text would make a save from another editor seem to do nothing.
        let has_conflict = self.documents.iter().any(Document::has_conflict);
        self.is_open |= !std::mem::replace(&mut self.had_conflict, has_conflict) && has_conflict;
        if self.is_open && !self.is_see_through {
            let (frame, room) =
                (egui::Frame::new().fill(theme::WELL).inner_margin(Margin::symmetric(8, 8)), ui.available_width());
            let pane =
                egui::Panel::right("code").frame(frame).default_size(room * 0.55).size_range(room * 0.25..=room * 0.85);
            pane.show(ui, |ui| self.contents(ui, view, inspect, commands));
        }
    }

    /// See-through, over the picture.
    pub(super) fn show_over(
        &mut self,
        ui: &mut Ui,
        picture: Rect,
        view: &View,
        inspect: &mut Inspect,
        commands: &mut Vec<Command>,
    ) {
        if self.is_open && self.is_see_through {
            let mut over = ui.new_child(egui::UiBuilder::new().max_rect(picture.shrink(8.0)));
            over.set_clip_rect(picture);
            self.contents(&mut over, view, inspect, commands);
        }
    }

    fn contents(&mut self, ui: &mut Ui, view: &View, inspect: &mut Inspect, commands: &mut Vec<Command>) {
        if let Some(place) =
            self.destination.take_if(|place| self.documents.iter().any(|it| it.path == place.file.path))
        {
            self.pages.entry(place.file.path.clone()).or_default().go_to(place.range.start..place.range.start);
            self.current = Some(place.file.path.clone());
        }
        let wanted = self.current.as_deref().unwrap_or(view.path);
        let Some(index) =
            self.documents.iter().position(|it| it.path == wanted).or((!self.documents.is_empty()).then_some(0))
        else {
            return ui.take_available_space();
        };
        let bar = egui::Frame::new().fill(theme::WELL.gamma_multiply(0.85)).corner_radius(4);
        bar.show(ui, |ui| {
            self.header(ui, index, view, commands);
            self.conflict(ui, index, commands);
            self.find_bar(ui, index);
        });
        let document = &mut self.documents[index];
        if let Some(problem) = view.problems.iter().min_by_key(|problem| problem.severity) {
            let footer =
                egui::Panel::bottom("problem").frame(bar.inner_margin(4)).resizable(false).show_separator_line(false);
            footer.show(ui, |ui| {
                let (place, message) = (problem.place(), theme::head(&printable(&problem.message), 300));
                let text = RichText::new(format!("{}:{}  {message}", file_name(&place.file.path), place.line()));
                if ui.link(text.color(overlay::color_of(problem.severity))).on_hover_text(problem.summary()).clicked() {
                    self.destination = Some(place.clone());
                }
                if let Some(advice) = problem.notes.first() {
                    ui.label(muted(theme::head(&printable(advice), 300)));
                }
            });
        }
        let surroundings = page::Surroundings {
            problems: view.problems,
            query: self.query.as_deref().unwrap_or_default(),
            is_see_through: self.is_see_through,
        };
        match &mut self.rival {
            Some((rival, page)) => page.show(ui, rival, &page::Surroundings { problems: &[], ..surroundings }, inspect),
            None => self.pages.entry(document.path.clone()).or_default().show(ui, document, &surroundings, inspect),
        }
    }

    fn header(&mut self, ui: &mut Ui, index: usize, view: &View, commands: &mut Vec<Command>) {
        row_from_right(ui, |ui| {
            self.is_open =
                !icons::button(ui, Icon::Close, "Close the editor", &keys::tooltip(ui.ctx(), "Close", Action::Code))
                    .clicked();
            ui.toggle_value(&mut self.is_see_through, "See-through").on_hover_text("Show the code over the picture");
            if named(ui.add_enabled(self.has_unsaved(), egui::Button::new("Save")), "Save the code")
                .on_hover_text(keys::tooltip(ui.ctx(), "Save", Action::SavePreset))
                .clicked()
            {
                self.save(commands);
            }
            let (document, effect) = (&mut self.documents[index], view.parameter_store.effect());
            let page = self.pages.entry(document.path.clone()).or_default();
            let promotion = effect
                .filter(|_| document.lock.is_none())
                .and_then(|effect| literal::Promotion::at(document, page.caret.head, effect));
            if let Some(promotion) = promotion {
                let hint = format!("Turns {} into a parameter called {}", promotion.number, promotion.name);
                if ui.button(RichText::new("Make a slider").color(theme::ACCENT)).on_hover_text(hint).clicked() {
                    page.go_to(promotion.apply(document));
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let title =
                    |document: &Document| file_name(&document.path) + if document.is_unsaved() { " •" } else { "" };
                let picker =
                    controls::drop_down(ui, "file").selected_text(title(&self.documents[index])).show_ui(ui, |ui| {
                        for (other, document) in self.documents.iter().enumerate() {
                            if ui.selectable_label(other == index, title(document)).clicked() {
                                self.current = Some(document.path.clone());
                            }
                        }
                    });
                named(picker.response, "File");
            });
        });
        self.documents[index].lock.iter().for_each(|reason| _ = ui.label(muted(*reason)));
    }

    fn conflict(&mut self, ui: &mut Ui, index: usize, commands: &mut Vec<Command>) {
        let Some(document) = [&self.documents[index]].into_iter().chain(&self.documents).find(|it| it.has_conflict())
        else {
            return self.rival = None;
        };
        theme::card(theme::WARNING).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.label(format!("{} has changed on disk, and you have unsaved changes here.", file_name(&document.path)));
            ui.horizontal_wrapped(|ui| {
                let choices = [
                    ("Keep mine", "Saves over the file. Undo brings its version back.", FileCommand::KeepMine),
                    ("Take the file's", "Undo brings your version back.", FileCommand::TakeTheirs),
                    ("Keep both", "Saves yours under another name, and takes the file's.", FileCommand::KeepBoth),
                ];
                for (name, hint, command) in choices {
                    commands.extend(
                        ui.button(name)
                            .on_hover_text(hint)
                            .clicked()
                            .then(|| Command::File(command, document.path.clone())),
                    );
                }
                if ui.selectable_label(self.rival.is_some(), "Look at the file's").clicked() {
                    let rival = document.rival().filter(|_| self.rival.is_none());
                    self.rival = rival.map(|text| (Document::read_only(Path::new(""), &text), Page::default()));
                }
            });
        });
    }

    fn find_bar(&mut self, ui: &mut Ui, index: usize) {
        let (Some(query), document) = (&mut self.query, &self.documents[index]) else { return };
        let page = self.pages.entry(document.path.clone()).or_default();
        let is_closed = row_from_right(ui, |ui| {
            let is_closed = icons::button(ui, Icon::Close, "Close the search", "Close  ( Escape )").clicked();
            let (found, selection) = (typing::matches(document.text(), query), page.caret.selection());
            let place =
                found.iter().position(|it| *it == selection).map_or(String::new(), |at| format!("{} of ", at + 1));
            ui.label(muted(format!("{place}{}", found.len())));
            let field = TextEdit::singleline(query)
                .id(query_id())
                .hint_text("Find: Enter for the next, Shift+Enter for the last");
            let field = named(ui.add(field.desired_width(ui.available_width()).return_key(None)), "Find");
            let (enter, back, escape) =
                ui.input(|it| (it.key_pressed(Key::Enter), it.modifiers.shift, it.key_pressed(Key::Escape)));
            if field.changed() || field.has_focus() && enter {
                let found = typing::matches(document.text(), query);
                let next = match field.changed() {
                    false if back => found.iter().rfind(|it| it.start < selection.start).or(found.last()),
                    is_typing => {
                        found.iter().find(|it| it.start >= selection.start + usize::from(!is_typing)).or(found.first())
                    }
                };
                next.into_iter().for_each(|next| page.go_to(next.clone()));
            }
            if std::mem::take(&mut self.focuses_query) {
                field.request_focus();
            }
            is_closed || field.lost_focus() && escape
        });
        if is_closed {
            self.query = None;
            ui.memory_mut(|memory| memory.request_focus(page::id()));
        }
    }
}

fn query_id() -> egui::Id {
    egui::Id::unique("find in the code")
}
