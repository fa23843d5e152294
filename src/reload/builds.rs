//! Loads the files and builds the pipelines of the one plan that the state machine wants, and tells it the news.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::messages::Message;
use super::protocol::{AheadEvent, BuildAim, BuildNews, Event, PlanId};
use super::texts::RealPayloads;
use crate::compile::{
    AssetLoader, Builder, FinishedBuild, FinishedLoad, PlanAssets, Previewer, Priority, Program, Scheduler, Tier,
};
use crate::diagnostic::Diagnostic;
use crate::gpu::{Assets, Driver, Gpu};
use crate::pipeline::Plan;

/// The plan that is being built, with what the machine has heard of it.
struct WantedPlan {
    id: PlanId,
    /// Once there are `assets`, this is the plan for their models.
    plan: Arc<Plan>,
    aim: BuildAim,
    assets: Option<PlanAssets>,
    reported_tier: Option<Tier>,
    reported_compiling: bool,
    reported_preview: bool,
}

pub struct Builds {
    builder: Builder,
    previewer: Previewer,
    asset_loader: AssetLoader,
    /// These are the assets of the last plan that had all of its own. Builds ahead of a save load nothing, and are
    /// warmed up on these.
    last_assets: Assets,
    wanted: Option<WantedPlan>,
    /// This is false while nothing has happened that could move the wanted plan on.
    may_have_news: bool,
    driver: Driver,
}

impl Builds {
    /// Finished builds and loads arrive as `messages`, which the caller hands back here.
    pub fn new(gpu: &Gpu, scheduler: &Scheduler, messages: &Sender<Message>) -> Self {
        let builds = messages.clone();
        let interpreters = messages.clone();
        let loads = messages.clone();
        Self {
            builder: Builder::new(gpu, scheduler, move |build| _ = builds.send(Message::Built(build))),
            previewer: Previewer::new(gpu, scheduler, move |build| _ = interpreters.send(Message::Built(build))),
            last_assets: Assets::new(),
            asset_loader: AssetLoader::new(gpu.clone(), move |event| _ = loads.send(Message::Asset(event))),
            wanted: None,
            may_have_news: false,
            driver: gpu.driver,
        }
    }

    /// Only notes which plan is wanted. [`Self::next_news`] starts its loads and builds.
    pub fn want(&mut self, id: PlanId, plan: Arc<Plan>, aim: BuildAim) {
        self.may_have_news = true;
        match &mut self.wanted {
            Some(wanted) if wanted.id == id => wanted.aim = aim,
            _ => {
                // A build can fail for a passing reason, such as a lack of memory, so each plan gets its own try.
                self.builder.forget_failures();
                self.builder.cancel_waiting();
                self.wanted = Some(WantedPlan {
                    id,
                    plan,
                    aim,
                    assets: None,
                    reported_tier: None,
                    reported_compiling: false,
                    reported_preview: false,
                });
            }
        }
    }

    pub fn stop(&mut self) {
        self.wanted = None;
        self.builder.cancel_waiting();
    }

    pub fn retry_failed_loads(&mut self) {
        self.asset_loader.forget_failures();
    }

    pub fn take_build(&mut self, build: FinishedBuild) {
        match build.priority {
            Priority::Interpreter => self.previewer.take(build),
            _ => self.builder.take(build),
        }
        self.may_have_news = true;
    }

    pub fn set_previews(&mut self, are_on: bool) {
        self.previewer.switch(are_on);
        self.may_have_news = true;
    }

    pub fn build_ahead(&mut self, plan: &Plan) -> AheadEvent<RealPayloads> {
        let for_models = plan.for_models(&self.last_assets, self.driver).ok().flatten();
        if self.builder.build_ahead(for_models.as_ref().unwrap_or(plan), &self.last_assets) {
            AheadEvent::BuildStarted
        } else {
            AheadEvent::NothingToBuild
        }
    }

    pub fn take_load(&mut self, load: FinishedLoad) {
        self.asset_loader.take(load);
        self.may_have_news = true;
    }

    /// Returns the program for `text`, if that differs from the text of `base` only in floats.
    pub fn guess(&mut self, base: &Program, text: &str) -> Option<Arc<Program>> {
        self.builder.guess(&base.plan, text, &base.assets).map(Arc::new)
    }

    /// Starts what the wanted plan still needs, and returns the next thing that the machine has not heard.
    pub fn next_news(&mut self) -> Option<Event<RealPayloads>> {
        let id = self.wanted.as_ref().filter(|_| self.may_have_news)?.id;
        let news = self.advance().unwrap_or_else(|problem| Some(BuildNews::Failed(problem)));
        self.may_have_news = matches!(news, Some(BuildNews::Built { .. } | BuildNews::Compiling));
        Some(Event::Build(id, news?))
    }

    fn advance(&mut self) -> Result<Option<BuildNews<RealPayloads>>, Diagnostic> {
        let Some(wanted) = &mut self.wanted else { return Ok(None) };
        if wanted.assets.is_none()
            && let Some(mut gathered) = self.asset_loader.gather(&wanted.plan.orders)?
        {
            self.last_assets = gathered.assets.clone();
            if let Some(plan) = wanted.plan.for_models(&gathered.assets, self.driver)? {
                wanted.plan = Arc::new(plan);
            }
            gathered.problems.extend(wanted.plan.unknown_names(&gathered.assets));
            wanted.assets = Some(gathered);
        }
        let Some(PlanAssets { assets, problems }) = &wanted.assets else { return Ok(None) };
        let best = self.builder.best_program(&wanted.plan, assets, wanted.reported_tier)?;
        if let Some(program) = best {
            let tier = program.tier();
            wanted.reported_tier = Some(tier);
            return Ok(Some(BuildNews::Built { tier, program: Arc::new(program), problems: problems.clone() }));
        }
        Ok(match wanted.aim {
            BuildAim::FirstPicture { is_late } => {
                // The exact build is asked for first, so that making a preview never delays it.
                self.builder.build_first_picture(&wanted.plan, assets);
                if !std::mem::replace(&mut wanted.reported_compiling, true) {
                    return Ok(Some(BuildNews::Compiling));
                }
                if wanted.reported_preview {
                    return Ok(None);
                }
                let preview = self.previewer.preview(&mut self.builder, &wanted.plan, assets, is_late);
                wanted.reported_preview = preview.is_some();
                preview.map(|program| BuildNews::Previewed(Arc::new(program)))
            }
            BuildAim::ImproveTo(tier) => {
                let has_more_to_build = self.builder.improve(&wanted.plan, assets, tier);
                let is_finished = !has_more_to_build && self.previewer.prepare_for(&wanted.plan, assets);
                is_finished.then_some(BuildNews::Finished)
            }
        })
    }
}
