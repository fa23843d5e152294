//! Reads and writes the `keys` of a preset file, and knows where each key is written.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::list::{Ease, Key, KeyList, KeyLists, LATEST_TIME, MAX_KEYS, microseconds};
use crate::diagnostic::{Diagnostic, File, Place};
use crate::files::json::{self, Member};
use crate::files::number;

const SHAPE: &str =
    r#"keys look like "keys": {"amount": [{"time": 0, "value": 0, "ease": "smooth"}, {"time": 2, "value": 1}]}"#;
const MEMBERS: [&str; 3] = ["time", "value", "ease"];

/// One name's keys, as a file has them.
#[derive(Debug)]
pub struct WrittenList {
    pub name: String,
    pub member: Member,
    pub keys: KeyList,
    /// Each key's value is written here.
    pub values: Vec<Range<usize>>,
}

#[derive(Debug, Default)]
pub struct WrittenKeys {
    /// The object that holds the lists is written here.
    pub range: Range<usize>,
    pub lists: Vec<WrittenList>,
}

impl WrittenKeys {
    /// Reads the object at `range`. `read_value` reads the text of one key's value.
    pub fn parse(file: &Arc<File>, range: Range<usize>, read_value: fn(&str) -> Value) -> Result<Self, Diagnostic> {
        expect_start(&file.place(range.clone()), '{', "`keys` must be an object")?;
        let mut lists = Vec::new();
        let mut names = HashSet::new();
        let mut count = 0;
        for member in json::members(&file.text, range.start) {
            let name = json::unquoted(&file.text[member.key.clone()]).into_owned();
            if !names.insert(name.clone()) {
                return Err(file.place(member.key).error(format!("`{name}` has a list of keys already")));
            }
            expect_start(&file.place(member.value.clone()), '[', &format!("the keys of `{name}` must be a list"))?;
            // An empty list counts too, so that there is a limit to those.
            count += json::items(&file.text, member.value.start).take(MAX_KEYS + 1).count().max(1);
            if count > MAX_KEYS {
                return Err(file.place(member.key).error(format!("a preset may have {MAX_KEYS} keys at most")));
            }
            let items = json::items(&file.text, member.value.start);
            let mut keys = items.map(|item| parse_key(file.place(item), read_value)).collect::<Result<Vec<_>, _>>()?;
            keys.sort_by_key(|written| microseconds(written.key.time));
            if let Some([first, second]) =
                keys.windows(2).find(|pair| microseconds(pair[0].key.time) == microseconds(pair[1].key.time))
            {
                let problem = second.time.clone().error(format!("`{name}` has two keys at {} s", first.key.time));
                let problem = problem.see(first.time.clone(), "the other one");
                return Err(problem.note(r#"for a jump, give the key before it "ease": "step""#));
            }
            let values = keys.iter().map(|written| written.value.clone()).collect();
            lists.push(WrittenList { name, member, keys: keys.into_iter().map(|it| it.key).collect(), values });
        }
        Ok(Self { range, lists })
    }

    pub fn to_lists(&self) -> KeyLists {
        let lists = self.lists.iter().filter(|list| !list.keys.is_empty());
        lists.map(|list| (list.name.clone(), list.keys.clone())).collect()
    }

    /// Returns the object's members with `new` among them, and the comments that are left over. A list that has not
    /// changed keeps its text.
    pub fn text_with<'a>(&self, text: &'a str, new: &KeyLists) -> (Vec<String>, Vec<&'a str>) {
        let own_text = &text[self.range.clone()];
        let mut comments = json::comments(own_text).peekable();
        let mut waiting = Vec::new();
        let mut members = Vec::new();
        for list in &self.lists {
            let written = list.member.key.start..list.member.value.end;
            let changed = new.get(&list.name).filter(|keys| **keys != list.keys);
            while let Some(comment) = comments.next_if(|comment| self.range.start + comment.start < written.end) {
                if changed.is_some() || self.range.start + comment.start < written.start {
                    waiting.push(&own_text[comment]);
                }
            }
            let member = match changed {
                None => text[written].to_owned(),
                Some(keys) if keys.is_empty() => continue,
                Some(keys) => spell_list(&list.name, keys),
            };
            members.push(waiting.drain(..).flat_map(|comment| [comment, "\n    "]).collect::<String>() + &member);
        }
        let written: HashSet<&String> = self.lists.iter().map(|list| &list.name).collect();
        let added = new.iter().filter(|(name, keys)| !keys.is_empty() && !written.contains(name));
        members.extend(added.map(|(name, keys)| spell_list(name, keys)));
        waiting.extend(comments.map(|comment| &own_text[comment]));
        (members, waiting)
    }
}

fn expect_start(place: &Place, bracket: char, message: &str) -> Result<(), Diagnostic> {
    if place.text().starts_with(bracket) { Ok(()) } else { Err(place.clone().error(message).note(SHAPE)) }
}

struct WrittenKey {
    key: Key,
    time: Place,
    value: Range<usize>,
}

fn parse_key(place: Place, read_value: fn(&str) -> Value) -> Result<WrittenKey, Diagnostic> {
    expect_start(&place, '{', "a key must be an object")?;
    let file = &place.file;
    let mut found = [const { None }; MEMBERS.len()];
    for member in json::members(&file.text, place.range.start) {
        let name_place = file.place(member.key);
        let name = json::unquoted(name_place.text());
        let Some(index) = MEMBERS.iter().position(|known| *known == name) else {
            let problem = name_place.clone().error(format!("a key has `time`, `value` and `ease`, but no `{name}`"));
            return Err(problem.suggest(&name, MEMBERS));
        };
        if found[index].replace(file.place(member.value)).is_some() {
            return Err(name_place.clone().error(format!("this key has a `{name}` already")));
        }
    }
    let [time, value, ease] = found;
    let missing = |name: &str| place.clone().error(format!("this key has no `{name}`")).note(SHAPE);
    let time = time.ok_or_else(|| missing("time"))?;
    let value = value.ok_or_else(|| missing("value"))?;
    let seconds =
        time.text().parse().ok().filter(|seconds| (0.0..=LATEST_TIME).contains(seconds)).ok_or_else(|| {
            let advice = number::advice(time.text());
            time.clone().error(format!("`time` must be a number of seconds from 0 to {LATEST_TIME}{advice}"))
        })?;
    let ease = ease.map(parse_ease).transpose()?.unwrap_or_default();
    Ok(WrittenKey { key: Key { time: seconds, value: read_value(value.text()), ease }, time, value: value.range })
}

fn parse_ease(place: Place) -> Result<Ease, Diagnostic> {
    let word = json::unquoted(place.text());
    Ease::ALL.into_iter().find(|ease| ease.word().eq_ignore_ascii_case(&word)).ok_or_else(|| {
        let words = Ease::ALL.map(Ease::word);
        place.clone().error(format!("`ease` must be one of: {}", words.join(", "))).suggest(&word, words)
    })
}

/// One line for each key keeps diffs small.
fn spell_list(name: &str, keys: &KeyList) -> String {
    let spell = |key: &Key| {
        let ease = match key.ease {
            Ease::Linear => String::new(),
            other => format!(", \"ease\": \"{}\"", other.word()),
        };
        format!("\n      {{ \"time\": {}, \"value\": {}{ease} }}", key.time, json::inline(&key.value))
    };
    format!("{}: [{}\n    ]", Value::from(name), keys.iter().map(spell).collect::<Vec<_>>().join(","))
}
