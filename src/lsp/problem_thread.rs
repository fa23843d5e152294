//! This module finds problems on a thread of its own, always for the newest texts. Images, meshes, clips and sounds are
//! loaded on another, since one can take seconds.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};

use crate::analysis::problems::{AssetOutcome, Checker, Findings, Workspace, load_asset};
use crate::assets::AssetRequest;
use crate::stack;

enum Input {
    Workspace(Box<Workspace>),
    DiskChange(PathBuf),
    Asset(AssetRequest, AssetOutcome),
}

/// These findings are for the texts of one call of [`ProblemThread::check`].
pub struct NumberedFindings {
    number: u64,
    findings: Findings,
}

pub struct ProblemThread {
    inputs: Sender<Input>,
    workspaces_sent: u64,
}

impl ProblemThread {
    /// The thread calls `publish`, and lasts as long as the process.
    pub fn start(publish: impl Fn(NumberedFindings) + Send + 'static) -> io::Result<Self> {
        let (inputs, inbox) = mpsc::channel();
        let (loads, load_inbox) = mpsc::channel::<AssetRequest>();
        let loaded = inputs.clone();
        stack::spawn("assets", move || {
            for request in load_inbox {
                let outcome = load_asset(&request);
                let _ = loaded.send(Input::Asset(request, outcome));
            }
        })?;
        stack::spawn("problems", move || run(&inbox, &loads, publish))?;
        Ok(Self { inputs, workspaces_sent: 0 })
    }

    pub fn check(&mut self, workspace: Workspace) {
        self.workspaces_sent += 1;
        let _ = self.inputs.send(Input::Workspace(Box::new(workspace)));
    }

    pub fn note_disk_change(&self, path: PathBuf) {
        let _ = self.inputs.send(Input::DiskChange(path));
    }

    /// Returns `None` if the texts have changed since the findings were made.
    pub fn if_current(&self, numbered: NumberedFindings) -> Option<Findings> {
        (numbered.number == self.workspaces_sent).then_some(numbered.findings)
    }
}

fn run(inbox: &Receiver<Input>, loads: &Sender<AssetRequest>, publish: impl Fn(NumberedFindings)) {
    let mut checker = Checker::default();
    let mut number = 0;
    while let Ok(first) = inbox.recv() {
        let mut newest = None;
        for input in std::iter::once(first).chain(inbox.try_iter()) {
            match input {
                Input::Workspace(workspace) => {
                    number += 1;
                    newest = Some(*workspace);
                }
                Input::DiskChange(path) => checker.note_disk_change(&path),
                Input::Asset(request, outcome) => checker.note_asset(request, outcome),
            }
        }
        let find = || {
            if let Some(workspace) = newest {
                checker.set_workspace(workspace);
            }
            checker.findings()
        };
        // The panic's message is in the editor's log, and the next change tries again.
        let Ok(mut findings) = stack::catch_panic(find) else { continue };
        for request in findings.assets_to_load.drain(..) {
            let _ = loads.send(request);
        }
        publish(NumberedFindings { number, findings });
    }
}
