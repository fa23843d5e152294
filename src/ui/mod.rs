//! This module holds everything around the picture in our own window, in egui alone. An [`Interface`] is shown a
//! [`View`] and returns [`Command`]s, so it runs in tests without a window or a GPU. The widgets that other programs
//! can show too are in `panel`.

mod canvas_menu;
mod command;
mod editor;
mod export_sheet;
mod file_drop;
mod inspector;
mod interface;
mod keys;
mod midi_menu;
mod overlay;
mod perform;
mod picture_layout;
mod picture_menu;
mod pointer;
mod preset_card;
mod rename_card;
mod shader_keys;
mod side_panel;
mod task_cards;
mod theme;
mod timeline;
mod toast;
mod transport;
mod view;
mod wipe;

pub use command::{Command, ControllerCommand, ExportCommand, FileCommand};
pub use editor::Editor;
pub use inspector::{InspectorState, format_part};
pub use interface::{Interface, InterfaceOutput};
pub use picture_layout::PictureLayout;
pub use picture_menu::PictureSettings;
pub use rename_card::RenameOffer;
pub use theme::install;
pub use view::{ControllersView, ExportsView, PictureView, View};

pub use crate::panel::slots::{ThumbnailImage, Thumbnails};
