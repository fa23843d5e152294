//! This module rewrites the rarer spellings of a fragment shader's inputs and output into those that the parser reads.

use crate::dialect::lex::{Kind, Token};

/// `gl_FragData[0]` becomes `gl_FragColor`, and a block `in Name { … } name;` becomes an input of a struct's type.
pub fn respell(tokens: Vec<Token>) -> Vec<Token> {
    let mut respelled: Vec<Token> = Vec::with_capacity(tokens.len());
    for token in tokens {
        match &respelled[..] {
            [.., name, open, index] if name.is("gl_FragData") && open.is("[") && index.is("0") && token.is("]") => {
                let color = Token { text: "gl_FragColor".into(), ..name.clone() };
                respelled.truncate(respelled.len() - 3);
                respelled.push(color);
            }
            [.., storage, name]
                if storage.is("in") && name.kind == Kind::Word && !name.is("struct") && token.is("{") =>
            {
                let keyword = Token { text: "struct".into(), ..name.clone() };
                respelled.insert(respelled.len() - 1, keyword);
                respelled.push(token);
            }
            _ => respelled.push(token),
        }
    }
    respelled
}
