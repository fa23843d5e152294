//! An editor's questions get the right answers, in half-typed text too. A `§` in a text marks the cursor.

mod colors;
mod completion;
mod hover;
mod navigation;
mod rename;

use std::path::PathBuf;

use shaderlive::internals::analysis::Document;
use shaderlive::internals::source::{Options, embedded};

use crate::readers::ask_everything;
use crate::support::Folder;

/// Holds files on disk, and one open file whose text differs from what is saved.
struct Workspace {
    folder: Folder,
    path: PathBuf,
    root: PathBuf,
    options: Options,
    text: String,
    offset: usize,
}

impl Workspace {
    fn new(marked: &str) -> Self {
        Self::with(&[("a.wgsl", marked)])
    }

    /// The first file is the effect, and the one with the cursor is open.
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Folder::new();
        for (name, text) in files {
            folder.write(name, if text.contains('§') { "// This is the saved text." } else { text });
        }
        let (name, marked) = files.iter().find(|(_, text)| text.contains('§')).unwrap_or(&files[0]);
        let path = folder.path(name);
        let text = marked.replace('§', "");
        let options = Options { unsaved: vec![(path.clone(), text.as_str().into())], ..Options::default() };
        Self { root: folder.path(files[0].0), folder, path, options, text, offset: marked.find('§').unwrap_or(0) }
    }

    fn document(&self) -> Document<'_> {
        Document { path: &self.path, root: &self.root, options: &self.options }
    }

    fn effects(&self) -> Vec<PathBuf> {
        shaderlive::internals::source::folder::candidates_in(&self.folder.path(""), 3)
    }
}

/// This takes a sample of the prefixes, and all of them with `EVERY_PREFIX` set.
#[test]
fn half_typed_examples_answer_every_request() {
    let step = if std::env::var_os("EVERY_PREFIX").is_some() { 1 } else { 499 };
    let ask = move || {
        let mut random = fastrand::Rng::with_seed(15);
        let mut answered = 0;
        for (_, text) in embedded::examples() {
            for (end, _) in text.char_indices().step_by(step) {
                answered += usize::from(ask_everything(&text[..end], &[end, random.usize(..=end)]));
            }
        }
        answered
    };
    assert!(shaderlive::internals::stack::spawn("test", ask).unwrap().join().unwrap() > 20);
}

#[test]
fn a_text_past_a_limit_is_refused_and_glsl_gets_no_answers() {
    let long = Workspace::new(&format!("const §a = 1{};", "+1".repeat(30_000)));
    assert!(long.document().hover(long.offset).unwrap_err().contains("limit of 20000 operators"));
    let glsl = Workspace::with(&[("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = si§n(p.xyxy); }")]);
    assert!(glsl.document().hover(glsl.offset).unwrap().is_none());
    assert!(glsl.document().complete(glsl.offset).unwrap().items.is_empty());
}
