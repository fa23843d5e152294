//! This module parses the syntax that HLSL has and GLSL lacks. In GLSL, each method that looks for some finds none.

use super::types;
use crate::dialect::c_like::grammar::Grammar;
use crate::dialect::c_like::parse::{Parsed, Parser};
use crate::dialect::c_like::syntax::{
    Declaration, Expression, ExpressionKind, Function, Interpolation, Item, Storage, TypeName, Variable,
};
use crate::dialect::lex::{Kind, Token};

/// Direct3D's compiler reads these types in any letter case.
const ANY_CASE: [&str; 4] = ["float", "vector", "matrix", "dword"];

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

    /// Skips the start or the end of a `cbuffer` or a namespace, whose members are globals like any other. Returns
    /// whether it did.
    pub fn skip_group_edge(&mut self) -> Parsed<bool> {
        if self.open_groups > 0 && self.take("}") {
            self.open_groups -= 1;
        } else if ["cbuffer", "tbuffer", "namespace"].iter().any(|word| self.is_at_hlsl(word)) {
            self.advance();
            self.name()?;
            self.semantic()?;
            self.expect("{")?;
            self.open_groups += 1;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Reads a function or a `static` variable inside a struct, if one is next. Returns whether it did. A member
    /// function gets its object as a first parameter.
    pub fn read_inner_item(&mut self, structure: &Token) -> Parsed<bool> {
        let is_static = self.is_at_hlsl("static");
        let name_at = 1 + usize::from(self.is_at_hlsl("inline"));
        if !is_static && (self.grammar != Grammar::Hlsl || !self.peek(name_at + 1).is("(")) {
            return Ok(false);
        }
        let name = self.peek(name_at).clone();
        let mut item = self.commented(Self::item)?;
        if let (Item::Function(function), false) = (&mut item.inner, is_static) {
            let this = Token { text: Function::THIS.into(), ..name.clone() };
            let object = Declaration {
                storage: Storage::InOut,
                interpolation: Interpolation::default(),
                ty: TypeName { name: structure.clone(), members: None, sizes: Vec::new() },
                variables: vec![Variable { name: this, sizes: Vec::new(), semantic: None, value: None }],
            };
            function.parameters.insert(0, object);
            self.member_functions.insert(name.text);
        }
        self.inner_items.push(item);
        Ok(true)
    }

    /// Returns `this`, for a call of one member function from another.
    pub fn implied_object(&self, function: &Token) -> Option<Expression> {
        self.member_functions.contains(&function.text).then(|| Expression {
            kind: ExpressionKind::Name(Token { text: Function::THIS.into(), ..function.clone() }),
            place: function.place.clone(),
        })
    }

    /// Returns whether a type such as `StructuredBuffer<float>` is next.
    pub fn starts_template(&self) -> bool {
        self.grammar == Grammar::Hlsl && self.peek(1).is("<") && types::is_unsupported(&self.peek(0).text)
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
        } else if ANY_CASE.iter().any(|word| word.eq_ignore_ascii_case(&first.text) && !first.is(word))
            && !self.type_names.contains(&first.text)
        {
            return Ok(Token { text: first.text.to_ascii_lowercase().into(), ..first });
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
        let is_known = || self.type_names.contains(name) || types::named(name).is_some();
        // Only a cast has a value right after its bracket, so a misspelt type is reported as one.
        let is_before_value =
            self.peek(at).kind == Kind::Word && matches!(self.peek(at + 2).kind, Kind::Word | Kind::Number);
        match &*self.peek(at + 1).text {
            ")" => is_before_value || is_known(),
            next => next == "[" && is_known(),
        }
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
