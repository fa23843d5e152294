//! This module reads Shadertoy code from files: tabs side by side, and the `#iChannel` lines of the VS Code extension.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pass::{NO_CUBEMAP, SILENT, code_of, new_pass};
use crate::diagnostic::{Diagnostic, File, Place};
use crate::dialect::c_like::{Channel, ChannelSource, Dimension, Filter, GlslPass, PassCode, Wrap};
use crate::dialect::files::{SourceFiles, folder_of, not_fetched, whole};
use crate::dialect::lex::Token;
use crate::files::disk;

const MAX_PASSES: usize = 32;
const KEYS: &str = "Backspace 8 Tab 9 Enter 13 Shift 16 Ctrl 17 Alt 18 Pause 19 Caps 20 Escape 27 Space 32 PageUp 33 \
    PageDown 34 End 35 Home 36 LeftArrow 37 UpArrow 38 RightArrow 39 DownArrow 40 Insert 45 Delete 46 LeftWindow 91 \
    RightWindow 92 Select 93 NumpadMultiply 106 NumpadAdd 107 NumpadSubtract 109 NumpadPoint 110 NumpadDivide 111 \
    NumLock 144 ScrollLock 145 SemiColon 186 Equal 187 Comma 188 Dash 189 Period 190 ForwardSlash 191 GraveAccent 192 \
    OpenBracket 219 BackSlash 220 CloseBraket 221 SingleQuote 222";
const KEY_FUNCTIONS: &str = "
    bool isKeyDown(int key) { return texelFetch(iKeyboard, ivec2(key, 0), 0).x > 0.5; }
    bool isKeyPressed(int key) { return texelFetch(iKeyboard, ivec2(key, 1), 0).x > 0.5; }
    bool isKeyToggled(int key) { return texelFetch(iKeyboard, ivec2(key, 2), 0).x > 0.5; }
    bool isKeyReleased(int key) { return texelFetch(iKeyboard, ivec2(key, 3), 0).x > 0.5; }";

/// Tells by its name which of the site's tabs a file is: `image`, `common`, `sound`, `cube_a`, or `buffer_a` to
/// `buffer_d`.
fn tab_name(path: &Path) -> Option<String> {
    let stem = disk::stem(path).to_lowercase().replace([' ', '_', '-'], "");
    let letter = stem.strip_prefix("buffer").or(stem.strip_prefix("buf"));
    match (&*stem, letter) {
        _ if !disk::GLSL_ENDINGS.iter().chain(&["txt"]).any(|ending| disk::has_ending(path, ending)) => None,
        ("image" | "common" | "sound", _) => Some(stem),
        ("cubea", _) => Some("cube_a".into()),
        (_, Some(letter @ ("a" | "b" | "c" | "d"))) => Some(format!("buffer_{letter}")),
        _ => None,
    }
}

/// Returns one file for each tab, sorted by the tabs' names.
fn tabs_in(folder: &Path) -> Vec<(String, PathBuf)> {
    let entries = std::fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
    let mut tabs: Vec<_> =
        entries.filter_map(|entry| Some((tab_name(&entry.path())?, folder.join(entry.file_name())))).collect();
    tabs.sort();
    tabs.dedup_by(|a, b| a.0 == b.0);
    tabs
}

/// Returns the Image tab of a folder of tabs.
pub fn main_tab(folder: &Path) -> Option<PathBuf> {
    tabs_in(folder).into_iter().find(|(name, _)| name == "image").map(|(_, path)| path)
}

/// Returns whether the file is part of the shader whose Image tab is beside it.
pub fn is_side_tab(path: &Path) -> bool {
    tab_name(path).is_some_and(|name| name != "image") && path.parent().and_then(main_tab).is_some()
}

struct PassCollector<'a, 'b> {
    files: &'a mut SourceFiles<'b>,
    common: Option<Place>,
    /// This has every file that is a buffer, read or not, with that buffer's name.
    buffers: Vec<(Arc<File>, String)>,
    /// This many of `buffers` are tabs, which run in the order of their letters.
    tabs: usize,
    /// These are the indices of the buffers that have been read, or are being read.
    started: Vec<usize>,
    passes: Vec<(GlslPass, PassCode)>,
}

pub fn passes(files: &mut SourceFiles) -> Result<Vec<(GlslPass, PassCode)>, Diagnostic> {
    let root = files.root.clone();
    let start = files.start();
    let tabs =
        if tab_name(&root.path).is_some_and(|name| name == "image") { tabs_in(files.folder()) } else { Vec::new() };
    if !tabs.is_empty() {
        // Watching the usual names notices a tab that is added later.
        let usual = ["Common", "Buffer A", "Buffer B", "Buffer C", "Buffer D"];
        files.dependencies.extend(usual.map(|name| root.path.with_file_name(format!("{name}.glsl"))));
    }
    let mut collector =
        PassCollector { files, common: None, buffers: Vec::new(), tabs: 0, started: Vec::new(), passes: Vec::new() };
    for (name, path) in tabs {
        let Some(file) = collector.files.open(&path, &start)? else { continue };
        match &*name {
            "image" => {}
            "common" => collector.common = Some(whole(&file)),
            "sound" => collector.files.warnings.push(Place::whole(&path).warning(SILENT)),
            "cube_a" => return Err(file.place(0..0).error(NO_CUBEMAP)),
            _ => collector.buffers.push((file, name)),
        }
    }
    collector.tabs = collector.buffers.len();
    for index in 0..collector.tabs {
        collector.buffer(index)?;
    }
    collector.pass(&root, None)?;
    // An Image pass that reads itself is a buffer, which one more pass shows.
    if let Some((_, name)) = collector.buffers.iter().find(|(file, _)| Arc::ptr_eq(file, &root)) {
        let mut code = PassCode::default();
        let last = collector.passes.len() - 1;
        code.add_own(
            "void mainImage(out vec4 color, vec2 pixel) { color = texelFetch(picture, ivec2(pixel), 0); }",
            &start,
        )?;
        let channels = HashMap::from([("picture".into(), Channel::new(ChannelSource::Buffer(name.clone())))]);
        let (image, _) = &mut collector.passes[last];
        image.target = Some(name.clone());
        image.has_own_channels = false;
        collector.passes.push((new_pass(None, &start, channels, Channel::stand_in("black", None)), code));
    }
    Ok(collector.passes)
}

impl PassCollector<'_, '_> {
    fn buffer(&mut self, index: usize) -> Result<(), Diagnostic> {
        let (file, name) = self.buffers[index].clone();
        if self.started.contains(&index) || Arc::ptr_eq(&file, &self.files.root) {
            return Ok(());
        }
        self.started.push(index);
        self.pass(&file, Some(name))
    }

    /// Adds the pass in `file`, after the passes that it reads.
    fn pass(&mut self, file: &Arc<File>, target: Option<String>) -> Result<(), Diagnostic> {
        let own = whole(file);
        let common = self.common.clone().filter(|common| !includes(file, common));
        let mut code = code_of(&common.iter().chain([&own]).collect::<Vec<_>>(), self.files)?;
        let mut channels = HashMap::new();
        let settings = std::mem::take(&mut code.settings);
        for (index, (_, name)) in self.buffers[..self.tabs].iter().enumerate() {
            let warning = Some(format!("is taken to be {name}, since a folder of tabs does not say what it reads"));
            channels.insert(
                format!("iChannel{index}"),
                Channel { warning, ..Channel::new(ChannelSource::Buffer(name.clone())) },
            );
        }
        for setting in &settings {
            match &setting[..] {
                [name] if name.is("iKeyboard") => {
                    channels.insert(name.text.to_string(), Channel::new(ChannelSource::Keyboard));
                    code.prepend(&key_names(&code), &name.place);
                }
                [name, source] if let Some(address) = source.unquoted() => {
                    channels.insert(name.text.to_string(), self.channel(source, address, file)?);
                }
                [_] | [_, _, _, _, _] => {}
                _ => return Err(setting[0].error("expected a source in quotes, as in `#iChannel0 \"file://a.png\"`")),
            }
        }
        for setting in &settings {
            if let [name, _, _, key, value] = &setting[..]
                && let Some(channel) = channels.get_mut(&*name.text)
            {
                adjust(channel, key, value)?;
            }
        }
        let unwired = Channel::stand_in("testcard", Some("has a stand-in, since nothing says what it reads".into()));
        let is_strict = settings.iter().any(|setting| setting[0].is("StrictCompatibility"));
        let pass =
            GlslPass { has_main: code.defines("main") && !is_strict, ..new_pass(target, &own, channels, unwired) };
        self.passes.push((pass, code));
        Ok(())
    }

    fn channel(&mut self, source: &Token, address: &str, own: &Arc<File>) -> Result<Channel, Diagnostic> {
        let name = address.strip_prefix("file://").unwrap_or(address);
        let path = folder_of(&source.place.file).join(name.replace('\\', "/"));
        let is_code = disk::has_shader_ending(&path) || tab_name(&path).is_some();
        let file = match name {
            "self" => own.clone(),
            "keyboard" => return Ok(Channel::new(ChannelSource::Keyboard)),
            _ if name.contains("://") => return Ok(Channel::stand_in("testcard", Some(not_fetched(name)))),
            _ if is_code => {
                self.files.open(&path, &source.place)?.ok_or_else(|| source.error(format!("cannot find `{name}`")))?
            }
            _ => {
                self.files.dependencies.push(path.clone());
                let reason = if path.exists() || name.contains("{}") {
                    "is of a kind that cannot be loaded"
                } else {
                    "is missing"
                };
                return Ok(match self.files.media(&path) {
                    Some(media) => {
                        Channel { place: Some(source.place.clone()), ..Channel::new(ChannelSource::Media(media)) }
                    }
                    None => Channel::stand_in("testcard", Some(format!("has a stand-in for `{name}`, which {reason}"))),
                });
            }
        };
        let index = self.buffers.iter().position(|(known, _)| Arc::ptr_eq(known, &file)).unwrap_or(self.buffers.len());
        if index >= MAX_PASSES {
            return Err(source.error(format!("there are more than {MAX_PASSES} buffers")));
        } else if index == self.buffers.len() {
            let stem = disk::stem(&file.path).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let name =
                tab_name(&file.path).filter(|name| name.starts_with("buffer")).unwrap_or(format!("buffer_{stem}"));
            let is_taken = self.buffers.iter().any(|(_, known)| *known == name);
            self.buffers.push((file, if is_taken { format!("{name}_{index}") } else { name }));
        }
        if index >= self.tabs {
            self.buffer(index)?;
        }
        Ok(Channel::new(ChannelSource::Buffer(self.buffers[index].1.clone())))
    }
}

/// Tabs that were saved for an editor include Common themselves.
fn includes(file: &File, common: &Place) -> bool {
    let name = common.file.path.file_name().unwrap_or_default().to_string_lossy();
    file.text.split(['\n', '\r']).any(|line| line.trim_start().starts_with("#include") && line.contains(&*name))
}

/// Returns the extension's keyboard functions, and those of its constants that the code uses.
fn key_names(code: &PassCode) -> String {
    let number = |name: &str| {
        let listed = KEYS.split(' ').skip_while(|word| *word != name).nth(1).filter(|_| name.len() > 2);
        let counted =
            |prefix: &str, first: u32| Some(first + name.strip_prefix(prefix)?.parse::<u8>().ok().map(u32::from)?);
        let plain = name.parse::<char>().ok().map(u32::from);
        listed.and_then(|number| number.parse().ok()).or(plain).or(counted("Numpad", 96)).or(counted("F", 111))
    };
    let used: std::collections::BTreeSet<_> =
        code.tokens.iter().filter_map(|token| token.text.strip_prefix("Key_")).collect();
    let constants = used.into_iter().filter_map(|name| Some(format!("const int Key_{name} = {};", number(name)?)));
    constants.chain([KEY_FUNCTIONS.to_owned()]).collect()
}

fn adjust(channel: &mut Channel, key: &Token, value: &Token) -> Result<(), Diagnostic> {
    match (&*key.text, value.unquoted().unwrap_or(&value.text)) {
        ("MinFilter", filter) if filter.contains("MipMap") => channel.filter = Filter::Mipmap,
        ("MinFilter" | "MagFilter", "Nearest") => channel.filter = Filter::Nearest,
        ("MinFilter", "Linear") if channel.filter == Filter::Mipmap => channel.filter = Filter::Linear,
        ("MinFilter" | "MagFilter", "Linear") | ("Type", "Texture2D") => {}
        ("WrapMode", "Clamp") => channel.wrap = Wrap::Clamp,
        ("WrapMode", "Repeat") => channel.wrap = Wrap::Repeat,
        ("WrapMode", "Mirror") => channel.wrap = Wrap::Mirror,
        ("Type", "CubeMap") => channel.dimension = Dimension::Cube,
        (key, other) => return Err(value.error(format!("a channel's `{key}` cannot be `{other}`"))),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tab_is_known_however_its_name_is_spelled() {
        let tab = |name: &str| tab_name(Path::new(name));
        for name in ["Buffer A.glsl", "bufA.frag", "buffer-a.TXT"] {
            assert_eq!(tab(name).as_deref(), Some("buffer_a"), "{name}");
        }
        assert_eq!(["Buffer E.glsl", "image.png"].map(tab), [None, None]);
    }
}
