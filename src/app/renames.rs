//! This module notices that parameters or the effect's file have been renamed, and words the offer to carry values over.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use super::waker::Waker;
use crate::live::Session;
use crate::params::state::Fingerprint;
use crate::params::{FormerEffect, PresetFolder, Renamed, RenamedParameters};
use crate::source::folder;
use crate::ui::RenameOffer;

/// A file that has gone is looked for this many levels below its project's folder.
const SEARCH_DEPTH: usize = 5;

pub enum Rename {
    Parameters(Vec<Renamed>),
    /// The open effect had another name before.
    From(Box<FormerEffect>),
    /// The open effect's file has gone, and is here now.
    To(PathBuf),
}

pub struct Renames {
    path: PathBuf,
    state_folder: Option<PathBuf>,
    parameters: RenamedParameters,
    /// These are the pairs that are worth carrying, as of that reading of the presets.
    pairs: (u64, Vec<Renamed>),
    /// The file had this fingerprint after the session's last read that found it.
    fingerprint: Option<Fingerprint>,
    reads: u64,
    search: Option<mpsc::Receiver<(Rename, RenameOffer)>>,
    of_file: Option<(Rename, RenameOffer)>,
    waker: Waker,
}

impl Renames {
    /// Call it before the session's first update.
    pub fn new(path: &Path, session: &Session, state_folder: Option<PathBuf>, waker: Waker) -> Self {
        Self {
            path: path.to_owned(),
            state_folder,
            parameters: RenamedParameters::new(session.parameter_store()),
            pairs: (0, Vec::new()),
            fingerprint: None,
            reads: 0,
            search: None,
            of_file: None,
            waker,
        }
    }

    /// Returns what to offer now. A rename in unsaved text is not followed, since presets must match the file.
    pub fn update(&mut self, session: &Session, shows_unsaved_text: bool) -> Option<RenameOffer> {
        let store = session.parameter_store();
        if std::mem::replace(&mut self.reads, session.reads()) != session.reads() {
            self.follow_file();
        }
        if let Some(effect) = store.effect().filter(|_| !shows_unsaved_text) {
            if let Some(state_folder) = self.state_folder.take() {
                let effect = effect.clone();
                self.start_search(move |path| FormerEffect::find(&effect, path, &state_folder).map(offer_from));
            }
            if self.parameters.follow(effect) || self.pairs.0 != store.readings() {
                self.pairs = (store.readings(), store.worth_carrying(self.parameters.pairs()));
            }
        }
        if let Some(found) = self.search.as_ref().and_then(|search| search.try_recv().ok()) {
            self.of_file = Some(found);
        }
        match &self.of_file {
            Some((_, offer)) => Some(offer.clone()),
            None => (!self.pairs.1.is_empty() && !shows_unsaved_text).then(|| offer_for(&self.pairs.1)),
        }
    }

    /// Returns the rename that is on offer. An offer for parameters comes back if carrying them over is undone.
    pub fn accept(&mut self) -> Rename {
        self.of_file.take().map_or_else(|| Rename::Parameters(self.pairs.1.clone()), |(rename, _)| rename)
    }

    pub fn decline(&mut self) {
        if self.of_file.take().is_none() {
            self.parameters.forget();
            self.pairs.1.clear();
        }
    }

    fn follow_file(&mut self) {
        match Fingerprint::of(&self.path) {
            Some(present) => {
                self.fingerprint = Some(present);
                self.of_file.take_if(|(rename, _)| matches!(rename, Rename::To(_)));
            }
            None => {
                let Some(last) = self.fingerprint.take() else { return };
                self.start_search(move |path| {
                    let mut files = folder::candidates_in(&PresetFolder::of(path).base, SEARCH_DEPTH).into_iter();
                    files.find(|file| last.is_of_file(file) && !path.exists()).map(|file| offer_to(path, file))
                });
            }
        }
    }

    fn start_search(&mut self, find: impl FnOnce(&Path) -> Option<(Rename, RenameOffer)> + Send + 'static) {
        let (sender, search) = mpsc::channel();
        let path = self.path.clone();
        let wake = self.waker.clone();
        self.search = Some(search);
        std::thread::spawn(move || find(&path).and_then(|found| sender.send(found).ok()).map(|()| wake()));
    }
}

fn offer_for(pairs: &[Renamed]) -> RenameOffer {
    const FEW: usize = 4;
    let mut listed: Vec<String> =
        pairs.iter().take(FEW).map(|pair| format!("“{}” to “{}”", pair.from, pair.to)).collect();
    listed.extend((pairs.len() > FEW).then(|| format!("and {} more", pairs.len() - FEW)));
    RenameOffer {
        question: format!("Did you rename {}?", listed.join(", ")),
        detail: "Tweaks, keys, MIDI controllers and presets can follow.".into(),
        action: "Carry over",
    }
}

fn offer_from(former: FormerEffect) -> (Rename, RenameOffer) {
    let presets = match former.preset_count() {
        0 => None,
        1 => Some("1 preset".to_owned()),
        count => Some(format!("{count} presets")),
    };
    let left: Vec<String> = former.has_values().then(|| "your values".to_owned()).into_iter().chain(presets).collect();
    let offer = RenameOffer {
        question: format!("Was this effect “{}” before?", former.name()),
        detail: format!("That file has gone, and has left {} behind.", left.join(" and ")),
        action: "Carry over",
    };
    (Rename::From(former.into()), offer)
}

fn offer_to(old: &Path, new: PathBuf) -> (Rename, RenameOffer) {
    let shown = new.strip_prefix(PresetFolder::of(old).base).unwrap_or(&new).display().to_string();
    let offer = RenameOffer {
        question: format!("Did you rename this effect to “{shown}”?"),
        detail: "Your values and its presets can follow.".into(),
        action: "Open it and carry over",
    };
    (Rename::To(new), offer)
}
