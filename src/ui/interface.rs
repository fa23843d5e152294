//! This module lays out the whole window around the picture, and turns keys into commands.

use egui::{Context, Rect, Stroke, StrokeKind, Ui};

use super::command::{Command, ControllerCommand, ExportCommand};
use super::editor::Editor;
use super::export_sheet::ExportSheet;
use super::file_drop::FileDrop;
use super::inspector::{self, InspectorState};
use super::keys::{self, Action};
use super::overlay::Overlay;
use super::picture_layout::PictureLayout;
use super::picture_menu::{PictureMenu, PictureSettings};
use super::pointer::Pointer;
use super::rename_card::RenameOffer;
use super::side_panel::SidePanel;
use super::timeline::{self, Timeline};
use super::toast::Toasts;
use super::transport::TransportBar;
use super::view::View;
use super::wipe::Wipe;
use super::{shader_keys, task_cards, theme};
use crate::controllers::Device;
use crate::diagnostic::Place;
use crate::effect::Content;
use crate::live::{Activity, Transport};
use crate::panel::gesture::Gesture;
use crate::panel::number;
use crate::params::{Edit, Mouse, ParameterStore, wrapped};

#[derive(Default)]
pub struct InterfaceOutput {
    pub commands: Vec<Command>,
    /// The panels leave this many pixels free for the picture, at the top left.
    pub area_size: [u32; 2],
    /// This is in pixels of the picture's full size.
    pub mouse: Mouse,
    /// Only these slots need fresh thumbnails.
    pub visible_slots: Vec<String>,
}

/// This holds the state that belongs to the interface alone.
#[derive(Default)]
pub struct Interface {
    pub panel_hidden: bool,
    pub picture_settings: PictureSettings,
    pub toasts: Toasts,
    pub editor: Editor,
    pub inspector: InspectorState,
    pub wipe: Wipe,
    /// The projector's window has this size, if it is open.
    pub projector_size: Option<[u32; 2]>,
    /// The status line is laid out before the picture, so it goes by the size from the last frame.
    area_size: [u32; 2],
    help_open: bool,
    export_sheet: Option<ExportSheet>,
    panel: SidePanel,
    overlay: Overlay,
    transport: TransportBar,
    timeline: Timeline,
    pointer: Pointer,
    file_drop: FileDrop,
    gesture: Gesture,
}

impl Interface {
    pub fn show(&mut self, ui: &mut Ui, view: &View) -> InterfaceOutput {
        let mut commands = Vec::new();
        let shader_has_keys = view.parameter_store.effect().is_some_and(|effect| effect.reads(&Content::Keyboard));
        if shader_has_keys {
            shader_keys::forward(ui.ctx(), &mut commands);
        }
        let mut actions = keys::pressed(ui.ctx(), shader_has_keys);
        // A save comes last, so that it has what was typed in the same frame.
        let saves: Vec<Action> = actions.extract_if(.., |action| *action == Action::Save).collect();
        for action in actions {
            self.act(ui.ctx(), action, view, &mut commands);
        }

        self.show_panels(ui, view, &mut commands);
        let area = ui.available_rect_before_wrap();
        let area_size = <[f32; 2]>::from(area.size() * ui.pixels_per_point()).map(|side| side.round() as u32);
        if area_size != self.area_size {
            self.area_size = area_size;
            ui.request_repaint();
        }
        self.show_on_canvas(ui, area, view, &mut commands);
        self.show_over_picture(ui, area, view, &mut commands);

        for action in saves {
            self.act(ui.ctx(), action, view, &mut commands);
            ui.request_repaint();
        }
        timeline::key_instead_of_setting(view, &mut commands);
        let edits = commands.iter().filter_map(|command| match command {
            Command::Edit(edit) => Some(edit),
            _ => None,
        });
        let end_of_gesture = self.gesture.follow(ui, edits);
        commands.extend(end_of_gesture.map(Command::Edit));
        let visible_slots = std::mem::take(&mut self.panel.visible_slots);
        InterfaceOutput { commands, area_size, mouse: self.pointer.mouse, visible_slots }
    }

    /// Returns how the picture lies in an area of this size.
    pub fn layout(&self, store: &ParameterStore, area: [u32; 2]) -> PictureLayout {
        PictureLayout::new(store.canvas(), area, self.projector_size, self.picture_settings.render_scale)
    }

    /// Returns whether it differs from the offer on show.
    pub fn set_rename_offer(&mut self, offer: Option<RenameOffer>) -> bool {
        std::mem::replace(&mut self.panel.rename_offer, offer) != self.panel.rename_offer
    }

    /// Drops what belongs to the effect that was open.
    pub fn leave_effect(&mut self) {
        self.panel = SidePanel::default();
        self.overlay = Overlay::default();
        self.transport = TransportBar::default();
        self.timeline = Timeline::default();
        self.export_sheet = None;
        self.wipe = Wipe::default();
        self.editor = Editor::default();
        self.inspector = InspectorState::default();
    }

    /// Shows the panels that take their room from the picture.
    fn show_panels(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        if !self.panel_hidden {
            self.panel.show(ui, view, commands);
            self.transport.has_timeline = self.timeline.is_open();
            let hides_edits = !self.editor.is_open && self.editor.has_unsaved();
            let menu = PictureMenu {
                layout: self.layout(view.parameter_store, self.area_size),
                settings: &mut self.picture_settings,
                has_wipe: self.wipe.is_open,
                has_projector: self.projector_size.is_some(),
            };
            if let Some(action) = self.transport.show(ui, view, menu, hides_edits, commands) {
                self.act(ui.ctx(), action, view, commands);
            }
            self.timeline.show(ui, view, commands);
        }
        inspector::show_pane(ui, view, &mut self.inspector);
        self.editor.show_beside(ui, view, &mut self.inspector, commands);
    }

    /// Shows what has its place in the picture's own pixels, and follows the pointer there.
    fn show_on_canvas(&mut self, ui: &mut Ui, area: Rect, view: &View, commands: &mut Vec<Command>) {
        let layout = self.layout(view.parameter_store, self.area_size);
        let picture = layout.rect_in(area, ui.pixels_per_point());
        if !self.panel_hidden && layout.viewport.size != self.area_size {
            // The edge of a dark picture would be lost in the bars.
            let edge = Stroke::new(1.0, theme::LINE);
            ui.painter().with_clip_rect(area).rect_stroke(picture, 0, edge, StrokeKind::Outside);
        }
        if self.inspector.is_open && !ui.input(|input| input.modifiers.alt) {
            inspector::follow_pointer(ui, picture, view, &mut self.inspector);
        } else {
            self.pointer.follow(ui, area, &layout, view.parameter_store, commands);
        }
        self.inspector.inspection.request.view_size = Some(layout.viewport.size);
        if let Some(effect) = view.parameter_store.effect().filter(|_| self.inspector.is_open) {
            inspector::show_loupe(ui, area, picture, effect, &mut self.inspector);
        }
        self.wipe.show(ui, area, picture, view);
    }

    fn show_over_picture(&mut self, ui: &mut Ui, picture: Rect, view: &View, commands: &mut Vec<Command>) {
        if let Some(place) = self.inspector.destination.take() {
            self.editor.go_to(place);
            ui.request_repaint();
        }
        self.editor.show_over(ui, picture, view, &mut self.inspector, commands);
        self.file_drop.show(ui, picture, view.parameter_store, commands);
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            theme::banner(ui, picture, "Drop an effect, a folder, a preset, an image, a video, a sound or a mesh");
        } else if view.parameter_store.effect().is_none()
            && view.status.activity == Activity::Compiling
            && !view.picture.is_preview
        {
            theme::banner(ui, picture, "Compiling…");
        }
        // The editor shows problems in place.
        if !self.editor.is_open {
            self.overlay.show(ui.ctx(), picture, view, commands);
        }
        task_cards::show(ui.ctx(), picture, view, commands);
        if let Some(sheet) = self.open_export_sheet() {
            sheet.show(ui.ctx(), commands);
        }
        if let Some(message) = number::take_parse_error(ui.ctx()) {
            self.toasts.fail(message);
        }
        self.toasts.show(ui.ctx(), picture);
        if self.help_open {
            self.help_open = keys::help_sheet(ui.ctx(), self.editor.is_open);
        }
    }

    fn open_export_sheet(&mut self) -> Option<&mut ExportSheet> {
        self.export_sheet.as_mut().filter(|sheet| sheet.is_open)
    }

    fn act(&mut self, ctx: &Context, action: Action, view: &View, commands: &mut Vec<Command>) {
        let switches = &view.controllers.switches;
        match action {
            Action::Pause => commands.push(Command::Transport(Transport::TogglePause)),
            Action::Step(frames) => commands.push(Command::Transport(Transport::Step(frames))),
            Action::Scrub(seconds) => {
                let time = wrapped(view.clock.looping(), view.clock.time() + seconds);
                commands.push(Command::Transport(Transport::Seek(time)));
            }
            Action::KeyAll => timeline::key_all(view, commands),
            Action::ToggleTimeline => self.timeline.toggle(),
            Action::Speed(factor) => commands.push(Command::Transport(Transport::Speed(view.clock.speed() * factor))),
            Action::Restart => commands.push(Command::Transport(Transport::Restart)),
            Action::Undo => commands.push(Command::Edit(Edit::Undo)),
            Action::Redo => commands.push(Command::Edit(Edit::Redo)),
            Action::Screenshot => commands.push(Command::Export(ExportCommand::Screenshot)),
            Action::Record => commands.push(Command::Export(ExportCommand::ToggleRecording)),
            Action::Export => self.export_sheet = ExportSheet::open(self.export_sheet.take(), view),
            Action::Mute => {
                let turns_on = !switches.is_on(Device::Speaker);
                commands.push(Command::Controller(ControllerCommand::Switch(Device::Speaker, turns_on)));
            }
            Action::Recall(number) => {
                if let Some(preset) = view.parameter_store.numbered_preset(number) {
                    commands.push(Command::Edit(Edit::Recall(preset, switches.fade)));
                }
            }
            Action::Randomise => commands.push(Command::Edit(Edit::Randomise(fastrand::u64(..)))),
            Action::Fullscreen => commands.push(Command::ToggleFullscreen),
            Action::ToggleProjector => commands.push(Command::ToggleProjector),
            Action::ProjectorFullscreen => commands.push(Command::ToggleProjectorFullscreen),
            Action::ToggleWipe => {
                self.wipe.toggle(view);
                // The inspector's values are those of one side only.
                if self.inspector.is_open {
                    self.inspector.toggle();
                }
                ctx.request_repaint();
            }
            Action::Quit => commands.push(Command::Quit),
            Action::OpenInEditor => {
                let first_problem = view.problems.first().map(|problem| problem.place().clone());
                commands.push(Command::OpenInEditor(first_problem.unwrap_or_else(|| Place::whole(view.path))));
            }
            Action::NextEffect(step) => commands.push(Command::OpenNeighbour(step)),
            Action::TogglePanel => self.panel_hidden = !self.panel_hidden,
            Action::Help => self.help_open = !self.help_open,
            Action::ShowProblems => self.overlay.reveal(),
            Action::ToggleEditor => {
                self.editor.is_open = !self.editor.is_open;
                ctx.request_repaint();
            }
            Action::ToggleInspector => {
                self.inspector.toggle();
                self.wipe.is_open = false;
                // If the editor opened only at the first pick, the picture would move under the pointer.
                self.editor.is_open |= self.inspector.is_open;
                ctx.request_repaint();
            }
            Action::Search if self.editor.has_focus(ctx) => self.editor.open_find_bar(),
            Action::Search => {
                self.panel_hidden = false;
                self.panel.toolbar.wants_focus = true;
            }
            Action::Save if self.editor.has_focus(ctx) || self.editor.has_unsaved() => self.editor.save(commands),
            Action::Save => match self.panel.presets.save(view.parameter_store) {
                Some(edit) => commands.push(Command::Edit(edit)),
                // The panel is asking for the new preset's name.
                None => self.panel_hidden = false,
            },
            Action::Dismiss => self.dismiss(view, commands),
        }
    }

    /// Closes the topmost thing that Escape can close.
    fn dismiss(&mut self, view: &View, commands: &mut Vec<Command>) {
        if self.help_open {
            self.help_open = false;
        } else if let Some(sheet) = self.open_export_sheet() {
            sheet.is_open = false;
        } else if view.controllers.switches.learning.is_some() {
            commands.push(Command::Controller(ControllerCommand::CancelLearning));
        } else if self.overlay.is_showing(view.problems) {
            self.overlay.dismiss(view.problems);
        } else if self.wipe.is_open {
            self.wipe.is_open = false;
        } else if view.fullscreen {
            commands.push(Command::ToggleFullscreen);
        }
    }
}
