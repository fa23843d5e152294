//! This module holds the text of an expression, with how tightly it binds.

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Precedence {
    Conditional,
    /// WGSL asks for brackets wherever C's order of operators would surprise, so one level serves for all of them.
    Binary,
    /// This is a sign or a cast.
    Prefix,
    Primary,
}

#[derive(Clone, Debug)]
pub struct Code {
    pub text: String,
    pub precedence: Precedence,
}

impl Code {
    pub fn new(text: String, precedence: Precedence) -> Self {
        Self { text, precedence }
    }

    pub fn primary(text: impl Into<String>) -> Self {
        Self::new(text.into(), Precedence::Primary)
    }

    /// An argument that starts with a line break keeps it.
    pub fn call(function: &str, arguments: &[Self]) -> Self {
        Self::primary(format!("{function}({})", list(arguments)))
    }

    /// Puts it in brackets, unless it binds as tightly as `least`.
    pub fn at_least(self, least: Precedence) -> Self {
        if self.precedence >= least { self } else { Self::primary(format!("({})", self.text)) }
    }

    /// Returns the text for a place beside any operator.
    pub fn operand(self) -> String {
        self.at_least(Precedence::Prefix).text
    }

    /// Returns the text for a place before a `.` or a `[`.
    pub fn base(self) -> String {
        self.at_least(Precedence::Primary).text
    }
}

pub fn list(items: &[Code]) -> String {
    items.iter().map(|item| item.text.as_str()).collect::<Vec<_>>().join(", ").replace(", \n", ",\n")
}

/// Returns `text` with each line moved in by `levels`, and ended.
pub fn indented(text: &str, levels: usize) -> String {
    let margin = "    ".repeat(levels);
    text.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("{margin}{line}\n") }).collect()
}
