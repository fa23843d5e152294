//! From text to a valid naga module.

use std::panic::AssertUnwindSafe;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::explain;
use crate::diagnostic::Diagnostic;
use crate::source::Source;
use crate::source::token::{Kind, Tokens};

/// naga recurses once for each link in a chain of operators, of `else if`s or of calls.
/// Threads that handle modules need this much stack for chains up to [`LONGEST_CHAIN`].
const STACK_BYTES: usize = 512 << 20;
const LONGEST_CHAIN: usize = 20_000;
const INCLUDED_GROUP: u32 = 1000;

pub fn parse(source: &Source, capabilities: Capabilities) -> Result<(naga::Module, ModuleInfo), Diagnostic> {
    refuse_long_chains(source)?;
    let mut module = naga::front::wgsl::parse_str(&source.text).map_err(|error| explain::syntax(source, &error))?;
    separate_bindings(source, &mut module);
    let info = Validator::new(ValidationFlags::all(), capabilities)
        .validate(&module)
        .map_err(|error| explain::invalid(source, &module, &error))?;
    Ok((module, info))
}

/// Bindings are numbered anew for each pass, so an include's need not differ from the effect's own.
fn separate_bindings(source: &Source, module: &mut naga::Module) {
    for (handle, variable, span) in module.global_variables.iter_mut_span() {
        let is_included = span.to_range().is_some_and(|range| source.place(range).file.path != source.root.path);
        if let Some(binding) = variable.binding.as_mut().filter(|_| is_included) {
            *binding = naga::ResourceBinding { group: INCLUDED_GROUP, binding: handle.index() as u32 };
        }
    }
}

fn refuse_long_chains(source: &Source) -> Result<(), Diagnostic> {
    let (mut operators, mut branches, mut declarations) = (0, 0, 0);
    let mut after_operand = false;
    for token in Tokens::new(&source.text).filter(|token| token.kind != Kind::Comment) {
        let text = &source.text[token.range.clone()];
        match token.kind {
            Kind::Symbol(';' | '{') => operators = 0,
            // A long table of numbers is no chain, so signs and decimal points do not count.
            Kind::Symbol('.') if !source.text[token.range.end..].starts_with(char::is_alphabetic) => {}
            Kind::Symbol('(' | ')' | ',' | ']') => {}
            Kind::Symbol(_) => operators += usize::from(after_operand),
            _ if text == "else" => branches += 1,
            _ if matches!(text, "fn" | "struct" | "alias" | "override") => declarations += 1,
            _ => {}
        }
        after_operand = !matches!(token.kind, Kind::Symbol('(' | ','));
        let counts =
            [(operators, "operators in one expression"), (branches, "`else`s"), (declarations, "declarations")];
        if let Some((_, what)) = counts.iter().find(|(count, _)| *count > LONGEST_CHAIN) {
            return Err(source.place(token.range).error(format!("more than the limit of {LONGEST_CHAIN} {what}")));
        }
    }
    Ok(())
}

/// Starts a thread with enough stack for naga.
pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> std::io::Result<std::thread::JoinHandle<T>> {
    std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(work)
}

/// Runs library code on a user's file: a bug in there is one failed load, not the end of the program.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    std::panic::catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("shaderlive crashed on this file: {}", message.unwrap_or("no reason given"))
    })
}
