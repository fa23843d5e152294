//! Reads, parses and plans an effect's text for the state machine, and keeps the last few texts parsed for undo.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::messages::{LinkMode, LinkedTexts};
use super::protocol::{Payloads, PlanOutcome};
use crate::assets::{SideFiles, SlotRequest};
use crate::compile::Program;
use crate::diagnostic::{Diagnostic, File};
use crate::effect::{Effect, Report};
use crate::gpu::Gpu;
use crate::params::UserValues;
use crate::pipeline::Plan;
use crate::source::{Options, Source};

const RECENT_TEXTS: usize = 4;

/// The types that the machine works with outside its tests.
pub struct RealPayloads;

impl Payloads for RealPayloads {
    type Source = ReadText;
    type Text = Arc<ParsedText>;
    type Plan = Arc<Plan>;
    type Program = Arc<Program>;
    type Problem = Diagnostic;

    fn is_error(problem: &Diagnostic) -> bool {
        problem.is_error()
    }
}

pub enum ReadText {
    New(Box<Source>),
    /// The files hold one of the recent texts again, as after an undo, or the one that was parsed ahead.
    Recent(Arc<ParsedText>),
}

pub struct ParsedText {
    pub report: Report,
    /// This is the backdrop that the user had chosen when the text was parsed.
    backdrop: Option<String>,
}

impl ParsedText {
    pub fn files(&self) -> Vec<Arc<File>> {
        self.report.sources.iter().flat_map(|source| source.files()).collect()
    }

    /// Returns every file that was read or looked for, in the effect and in its backdrops.
    pub fn dependencies(&self) -> impl Iterator<Item = &PathBuf> {
        self.report.sources.iter().flat_map(|source| &source.dependencies)
    }

    /// Returns whether the effect or a backdrop holds another picture size as a constant.
    pub fn holds_other_size(&self, size: [u32; 2]) -> bool {
        self.report.sources.iter().any(|source| source.uses_size && source.options.size != size)
    }
}

pub struct Texts {
    gpu: Gpu,
    path: PathBuf,
    /// Their unsaved texts are those of the window's editor.
    pub options: Options,
    pub linked: LinkedTexts,
    /// This is a copy of the session's values. Nothing here changes it or sends it back.
    pub user_values: UserValues,
    /// Keys give the values that they have at this time.
    pub time: f64,
    /// These are the last good texts, newest first.
    recent: Vec<Arc<ParsedText>>,
    /// This is the last text that was parsed ahead of its save. It takes no place among those kept for undo.
    ahead: Option<Arc<ParsedText>>,
    side_files: SideFiles,
}

impl Texts {
    pub fn new(gpu: &Gpu, path: &Path, options: Options, user_values: UserValues) -> Self {
        Self {
            gpu: gpu.clone(),
            path: path.to_owned(),
            options,
            linked: LinkedTexts::default(),
            user_values,
            time: 0.0,
            recent: Vec::new(),
            ahead: None,
            side_files: SideFiles::default(),
        }
    }

    /// Returns the options for reading the files, with the linked texts if `mode` is what is done with them.
    fn options_for(&self, mode: LinkMode) -> Options {
        let mut options = self.options.clone();
        // The first text of a file is the one that is read, so the window's editor wins.
        options.unsaved.extend_from_slice(self.linked.in_mode(mode));
        options
    }

    /// Reads the files, and returns `None` if they still hold the `known` text.
    pub fn read(&self, known: Option<&ParsedText>) -> Option<ReadText> {
        let source = Source::open(&self.path, &self.options_for(LinkMode::Show));
        if known.is_some_and(|text| self.would_parse_as(&source, text)) {
            return None;
        }
        Some(self.recognise(source))
    }

    fn recognise(&self, source: Source) -> ReadText {
        match self.recent.iter().chain(&self.ahead).find(|text| self.would_parse_as(&source, text)) {
            Some(text) => ReadText::Recent(text.clone()),
            None => ReadText::New(Box::new(source)),
        }
    }

    /// Returns the plan that the effect will have once the linked texts are saved, if there are any and they are good.
    pub fn plan_ahead(&mut self) -> Option<Arc<Plan>> {
        if self.linked.in_mode(LinkMode::BuildAhead).is_empty() {
            return None;
        }
        let source = Source::open(&self.path, &self.options_for(LinkMode::BuildAhead));
        let text = self.analyse(self.recognise(source));
        self.ahead = Some(text.clone());
        match self.plan(text.report.effect.as_ref()?, None) {
            PlanOutcome::New(plan) => Some(plan),
            PlanOutcome::Kept | PlanOutcome::Failed(_) => None,
        }
    }

    /// Returns whether parsing `source` now, with its backdrops as they are now, would give `text`.
    fn would_parse_as(&self, source: &Source, text: &ParsedText) -> bool {
        let Some((own, backdrops)) = text.report.sources.split_first() else { return false };
        let is_unchanged = |backdrop: &Arc<Source>| {
            let options = Options { dialect: backdrop.options.dialect, ..source.options.clone() };
            Source::open(&backdrop.root.path, &options).same_as(backdrop)
        };
        text.backdrop.as_deref() == self.user_values.backdrop()
            && own.same_as(source)
            && backdrops.iter().all(is_unchanged)
    }

    fn analyse(&self, read: ReadText) -> Arc<ParsedText> {
        match read {
            ReadText::Recent(text) => text,
            ReadText::New(source) => {
                let backdrop = self.user_values.backdrop();
                let report = Effect::analyse(*source, backdrop, self.gpu.capabilities());
                Arc::new(ParsedText { report, backdrop: backdrop.map(str::to_owned) })
            }
        }
    }

    pub fn parse(&mut self, read: ReadText) -> Arc<ParsedText> {
        let text = self.analyse(read);
        if text.report.effect.is_some() {
            self.recent.retain(|recent| !Arc::ptr_eq(recent, &text));
            self.recent.insert(0, text.clone());
        }
        text
    }

    /// Frees the texts that are too old for undo. That takes a while, so it is kept apart from [`Self::parse`].
    pub fn forget_old(&mut self) {
        self.recent.truncate(RECENT_TEXTS);
    }

    /// Gives a broken text the effect that it has without the user's backdrop, and keeps its problems. A backdrop
    /// that has gone must leave a panel in which to choose another.
    pub fn without_chosen_backdrop(&self, text: Arc<ParsedText>) -> Arc<ParsedText> {
        if text.report.effect.is_some() || text.backdrop.is_none() {
            return text;
        }
        let source = Source::open(&self.path, &self.options_for(LinkMode::Show));
        let effect = Effect::analyse(source, None, self.gpu.capabilities()).effect;
        Arc::new(ParsedText { report: Report { effect, ..text.report.clone() }, backdrop: text.backdrop.clone() })
    }

    pub fn plan(&mut self, effect: &Arc<Effect>, current: Option<&Plan>) -> PlanOutcome<RealPayloads> {
        // Asking the session for its values would cost a save one frame.
        let values = self.user_values.values_if_adopted(effect).at(effect, self.time);
        let mut orders = SlotRequest::all(effect, &values);
        self.side_files.stamp(&mut orders);
        if current.is_some_and(|plan| plan.suits(&values) && orders == plan.orders) {
            return PlanOutcome::Kept;
        }
        // The limits are checked with the defaults, since a tweak past one must leave a panel to take it back in.
        let defaults = UserValues::default().values(effect);
        let least_size = defaults.canvas(effect).shape.size_for([1, 1]);
        let planned = self
            .gpu
            .limits
            .check(effect, &defaults, least_size, 0)
            .and_then(|()| Plan::new(effect.clone(), values, self.gpu.driver));
        match planned {
            Ok(plan) => PlanOutcome::New(Arc::new(Plan { orders, ..plan })),
            Err(problem) => PlanOutcome::Failed(problem),
        }
    }
}
