//! This module holds what the translator knows of one pass of HLSL.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::host::Host;
use crate::diagnostic::Place;
use crate::dialect::c_like::syntax::{Commented, Declaration, Function, Item, Variable};
use crate::dialect::c_like::translator::{Signature, Translator};

pub type HlslTranslator<'a, 'p> = Translator<'a, Hlsl<'p>>;

pub struct Hlsl<'p> {
    pub name: &'p str,
    pub host: &'p mut dyn Host,
    /// Each of these is bound at its first use.
    pub uniforms: HashMap<Rc<str>, Uniform<'p>>,
    /// Some function assigns to a variable of each of these names.
    pub assigned: HashSet<Rc<str>>,
    /// This has each function's declaration, by its index among the items of the module.
    pub definitions: HashMap<usize, Definition<'p>>,
    /// This has the index of each function that is called.
    pub called: HashSet<usize>,
    /// These are called and still to be translated, each with the call in the user's code that led to it.
    pub waiting: Vec<(Rc<Signature>, Place)>,
    /// The user's call at this place led to the function that is being translated.
    pub user_call: Place,
}

#[derive(Clone, Copy)]
pub struct Uniform<'p> {
    pub item: &'p Commented<Item>,
    pub declaration: &'p Declaration,
    pub variable: &'p Variable,
}

#[derive(Clone, Copy)]
pub struct Definition<'p> {
    pub item: &'p Commented<Item>,
    pub function: &'p Function,
}
