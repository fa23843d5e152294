//! This module breaks the long lines of a translation.

use std::cmp::Reverse;

const LINE_LENGTH: usize = 120;

/// Ranks a space as a place to break a line. The least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BreakPoint {
    open_brackets: i32,
    tightness: u8,
    at: Reverse<usize>,
}

/// Indents a line, and breaks a long one at its outermost commas and operators.
pub fn wrapped(line: &str, indent: usize) -> String {
    let is_long = indent + line.len() > LINE_LENGTH;
    let (mut rest, comment) = line.split_at(is_long.then(|| line.find("//")).flatten().unwrap_or(line.len()));
    let mut text = String::with_capacity(indent + line.len() + 1);
    let mut lead = indent;
    loop {
        text.extend(std::iter::repeat_n(' ', lead));
        let at = if lead + rest.len() > LINE_LENGTH { best_break(rest, LINE_LENGTH - lead) } else { None };
        let Some(at) = at else { return text + rest + comment + "\n" };
        text.extend([&rest[..at], "\n"]);
        rest = &rest[at + 1..];
        lead = indent + 4;
    }
}

/// Returns the offset of the best space within `room`. A break in the first quarter would gain too little.
fn best_break(code: &str, room: usize) -> Option<usize> {
    let mut open_brackets = 0;
    let mut points = Vec::new();
    for (at, byte) in code.bytes().enumerate().take(room) {
        match byte {
            b'(' => open_brackets += 1,
            b')' => open_brackets -= 1,
            b' ' if at > room / 4
                && let Some(tightness) = tightness(&code[..at], &code[at + 1..]) =>
            {
                points.push(BreakPoint { open_brackets, tightness, at: Reverse(at) });
            }
            _ => {}
        }
    }
    points.into_iter().min().map(|point| point.at.0)
}

/// Returns how tightly the code holds together at a space, or `None` if a line must not break there.
fn tightness(before: &str, after: &str) -> Option<u8> {
    if before.ends_with(',') {
        return Some(0);
    }
    match after.split_once(' ')?.0 {
        "||" | "&&" => Some(1),
        "+" | "-" => Some(2),
        "*" | "/" => Some(3),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_breaks_at_its_loosest_operator_outside_brackets() {
        let name = "a".repeat(35);
        let line = format!("{name} + {name} * f({name}, {name}); // b + c");
        assert_eq!(wrapped(&line, 4), format!("    {name}\n        + {name}\n        * f({name}, {name}); // b + c\n"));
    }
}
