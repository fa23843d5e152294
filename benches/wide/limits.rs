//! This module measures how soon a file past a limit is refused.

use anyhow::Result;

use crate::{excess, median_time};

const GIBIBYTES: u32 = 2;

pub fn table() -> Result<()> {
    println!("| refusal, within {GIBIBYTES} GiB of address space | milliseconds |\n|---|---:|");
    for case in excess::cases() {
        let folder = tempfile::tempdir()?;
        case.write(folder.path())?;
        println!("| {} | {:.0} |", case.message, median_time(3, |_| case.refuse(folder.path(), GIBIBYTES, 5))?);
    }
    Ok(())
}
