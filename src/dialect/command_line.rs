//! This module lets clap parse, list and complete the names of dialects. Nothing else in the library depends on clap.

use clap::builder::PossibleValue;

use super::kind::Dialect;

impl clap::ValueEnum for Dialect {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).help(self.description()))
    }
}
