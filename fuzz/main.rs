//! Feeds libFuzzer's inputs to the reader that `READER` names. `scripts/fuzz` builds and runs it.
#![no_main]

#[path = "../tests/harness/readers.rs"]
mod readers;

use std::sync::LazyLock;

static READER: LazyLock<&readers::Reader> = LazyLock::new(|| {
    let (name, names) = (std::env::var("READER").unwrap_or_default(), readers::ALL.map(|reader| reader.name));
    let reader = readers::ALL.iter().find(|reader| reader.name == name);
    let reader = reader.unwrap_or_else(|| panic!("the readers are {names:?}"));
    for (index, seed) in (reader.seeds)().iter().enumerate() {
        std::fs::write(format!("corpus/seed-{index}"), seed).expect("cannot write a seed");
    }
    reader
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&READER); }, |bytes: &[u8]| { (READER.read)(bytes); });
