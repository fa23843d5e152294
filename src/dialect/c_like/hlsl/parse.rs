//! This module parses the syntax that HLSL has and GLSL lacks. In GLSL, each method that looks for some finds none.

use super::types;
use crate::dialect::c_like::grammar::Grammar;
use crate::dialect::c_like::parse::{Parsed, Parser};
use crate::dialect::c_like::syntax::{Expression, ExpressionKind};
use crate::dialect::lex::{Kind, Token};

impl Parser {
    fn is_at_hlsl(&self, text: &str) -> bool {
        self.grammar == Grammar::Hlsl && self.peek(0).is(text)
    }

    /// Takes the bracket that is next and all up to `closing`, and returns what is between them.
    fn enclosed(&mut self, closing: &str) -> Parsed<Vec<Token>> {
        let opening = self.advance();
        let mut inside = Vec::new();
        while !self.take(closing) {
            if self.peek(0).is("") {
                return Err(opening.error(format!("this `{}` is not closed", opening.text)));
            }
            inside.push(self.advance());
        }
        Ok(inside)
    }

    /// Skips hints such as `[unroll]`.
    pub fn skip_attributes(&mut self) -> Parsed<()> {
        while self.is_at_hlsl("[") {
            self.enclosed("]")?;
        }
        Ok(())
    }

    /// Skips the start or the end of a `cbuffer`, whose members are globals like any other. Returns whether it did.
    pub fn skip_buffer_edge(&mut self) -> Parsed<bool> {
        if self.is_in_buffer && self.take("}") {
            self.is_in_buffer = false;
        } else if self.is_at_hlsl("cbuffer") || self.is_at_hlsl("tbuffer") {
            self.advance();
            self.name()?;
            self.semantic()?;
            self.expect("{")?;
            self.is_in_buffer = true;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Reads `: TEXCOORD0`, and skips `: register(…)` and `: packoffset(…)`.
    pub fn semantic(&mut self) -> Parsed<Option<Token>> {
        let mut semantic = None;
        while self.is_at_hlsl(":") {
            self.advance();
            let word = self.name()?;
            if self.peek(0).is("(") {
                self.enclosed(")")?;
            } else {
                semantic = Some(word);
            }
        }
        Ok(semantic)
    }

    /// Skips the settings in braces after a sampler's name, which only Direct3D's effect framework reads.
    pub fn skip_sampler_state(&mut self) -> Parsed<()> {
        if self.is_at_hlsl("=") && self.peek(1).is("sampler_state") {
            self.advance();
            self.advance();
        }
        if self.is_at_hlsl("{") && self.peek(2).is("=") {
            self.enclosed("}")?;
        }
        Ok(())
    }

    /// Takes the rest of a type such as `unsigned int`, `vector<float, 3>` or `Texture2D<float4>`, and returns one word
    /// for all of it.
    pub fn finish_type_name(&mut self, first: Token) -> Parsed<Token> {
        if first.is("unsigned") {
            let signed = self.name()?;
            return Ok(Token { text: format!("u{}", signed.text).into(), ..signed });
        } else if !self.peek(0).is("<") {
            return Ok(first);
        }
        let arguments = self.enclosed(">")?;
        let text = match (&*first.text, &arguments[..]) {
            ("vector", [scalar, _, size]) => format!("{}{}", scalar.text, size.text),
            ("matrix", [scalar, _, rows, _, columns]) => format!("{}{}x{}", scalar.text, rows.text, columns.text),
            _ => return Ok(first),
        };
        Ok(Token { text: text.into(), ..first })
    }

    pub fn starts_cast(&self) -> bool {
        if !self.is_at_hlsl("(") {
            return false;
        }
        let at = if matches!(&*self.peek(1).text, "const" | "unsigned") { 2 } else { 1 };
        let name = &self.peek(at).text;
        matches!(&*self.peek(at + 1).text, ")" | "[")
            && (self.type_names.contains(name) || types::named(name).is_some())
    }

    /// Reads a number, which may have HLSL's suffixes, and a swizzle as in `1.0.xxx`.
    pub fn hlsl_number(&mut self) -> ExpressionKind {
        let token = self.advance();
        let is_swizzle = |letters: &str| !letters.is_empty() && letters.bytes().all(|letter| b"xr".contains(&letter));
        let split = token.text.rsplit_once('.').filter(|(_, letters)| is_swizzle(letters));
        let digits = split.map_or(&*token.text, |(digits, _)| digits).trim_end_matches(['l', 'L']);
        let text = match digits.strip_suffix(['h', 'H']) {
            Some(digits) => format!("{digits}f").into(),
            None if digits.len() == token.text.len() => return ExpressionKind::Number(token),
            None => digits.into(),
        };
        let number = ExpressionKind::Number(Token { text, ..token.clone() });
        let Some((_, letters)) = split else { return number };
        let letters = Token { kind: Kind::Word, text: letters.into(), ..token.clone() };
        ExpressionKind::Member(Expression { kind: number, place: token.place }.into(), letters)
    }
}
