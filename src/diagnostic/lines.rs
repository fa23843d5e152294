//! Finds the lines of a text, which may end in LF, CRLF or a lone CR.

use std::ops::Range;

/// Returns each line without its line end. A text that ends in one has an empty last line.
pub fn line_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let first = line_from(text, 0);
    std::iter::successors(Some(first), |line| {
        let ending = line_ending(&text[line.end..])?;
        Some(line_from(text, line.end + ending.len()))
    })
}

/// Returns the range from `start` up to the next line end.
pub fn line_from(text: &str, start: usize) -> Range<usize> {
    let length = text.as_bytes()[start..].iter().position(|byte| matches!(byte, b'\n' | b'\r'));
    start..length.map_or(text.len(), |length| start + length)
}

/// Returns the line end that `text` starts with.
pub fn line_ending(text: &str) -> Option<&'static str> {
    ["\r\n", "\n", "\r"].into_iter().find(|ending| text.starts_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_line_end_ends_one_line() {
        let text = "a\r\nb\rc\n\nd\n";
        assert_eq!(line_ranges(text).map(|line| &text[line]).collect::<Vec<_>>(), ["a", "b", "c", "", "d", ""]);
    }
}
