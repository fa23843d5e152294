//! This module holds the writer's state, and the pieces of code that it has finished: declarations and helpers.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use naga::Module;

use super::identifiers::{Identifiers, Role};
use super::target::Target;
use crate::semantics::{Semantics, Type};
use crate::syntax::token::{Kind, Tokens, words};
use crate::syntax::{Block, Declaration, ExpressionId, Span, Tree};

/// Says how one engine wants the code.
pub trait Host {
    /// Returns the code that stands for a declaration, or `None` to have it translated. A variable with a binding
    /// must get code, which may be empty.
    fn declare<'t>(&self, writer: &mut Writer<'t>, declaration: &'t Declaration) -> Result<Option<String>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PieceId(usize);

/// What running some code involves, with all that it calls.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// It changes something that outlasts it, so it must run exactly when WGSL runs it.
    pub writes: bool,
    /// It takes a derivative, so it must not be moved into a branch.
    pub derives: bool,
    /// Not every stage can compile it.
    pub is_stage_bound: bool,
    /// It calls a function of the file's own, which GLSL does not allow in a constant.
    pub calls: bool,
}

impl Traits {
    fn add(&mut self, other: Self) {
        self.writes |= other.writes;
        self.derives |= other.derives;
        self.is_stage_bound |= other.is_stage_bound;
        self.calls |= other.calls;
    }
}

/// A statement that an entry point must run first.
#[derive(Clone)]
pub enum Startup {
    EachThread(String),
    EachWorkgroup(String),
}

#[derive(Default)]
pub struct Piece {
    pub code: String,
    pub traits: Traits,
    pub startup: Option<Startup>,
    /// This is where it stands in the source. Helpers come first.
    pub(super) offset: usize,
    uses: Vec<PieceId>,
}

/// A part of a storage buffer, which HLSL reaches by its address.
#[derive(Clone)]
pub struct BufferPart<'t> {
    pub buffer: String,
    pub is_writable: bool,
    /// The address is the sum of these and the offset.
    pub terms: Vec<String>,
    pub offset: u32,
    pub ty: Type<'t>,
}

/// What stands where the code names a local.
#[derive(Clone)]
pub enum Local<'t> {
    /// This is its name or, for a pointer, what that points to.
    Text(String),
    Pointer(BufferPart<'t>),
}

/// What a `break` or a `continue` may leave.
#[derive(Clone, Copy)]
pub enum Enclosing<'t> {
    Loop { continuing: Option<&'t Block> },
    Switch,
}

/// The piece that is being written.
#[derive(Default)]
pub struct Draft<'t> {
    pub piece: Piece,
    pub depth: usize,
    /// The comments before this offset have been written.
    pub cursor: usize,
    pub result: Option<Type<'t>>,
    pub enclosing: Vec<Enclosing<'t>>,
    /// The function names these declarations of the top level.
    pub globals: HashSet<&'t str>,
    /// A pointer of this name is being taken, so its indices are kept as they are now.
    pub pointer: Option<&'t str>,
}

pub struct Writer<'t> {
    pub tree: &'t Tree<'t>,
    pub semantics: Semantics<'t>,
    pub target: Target,
    pub identifiers: Identifiers,
    pub(super) host: &'t dyn Host,
    pub(super) draft: Draft<'t>,
    pub(super) comments: Vec<Range<usize>>,
    pub(super) references: Vec<Span>,
    pub(super) locals: HashMap<Span, Local<'t>>,
    /// For a struct that the engine fills, these are the words to leave before each member, and after the last.
    pub(super) padding: HashMap<&'t str, Vec<u32>>,
    pub(super) structs: HashMap<&'t str, &'t naga::TypeInner>,
    pub(super) bindings: HashMap<&'t str, naga::ResourceBinding>,
    pieces: Vec<Piece>,
    keys: HashMap<String, PieceId>,
}

impl<'t> Writer<'t> {
    /// `module` is what naga makes of the tree. `is_engines` tells which names the engine's own code has.
    pub fn new(
        tree: &'t Tree<'t>,
        module: &'t Module,
        target: Target,
        host: &'t dyn Host,
        is_engines: fn(&str, Role) -> bool,
    ) -> Result<Self> {
        for word in words(tree.text) {
            ensure!(!matches!(word, "f16" | "global_invocation_index" | "workgroup_index"), "`{word}`");
        }
        let comments = Tokens::new(tree.text).filter(|token| token.kind == Kind::Comment);
        let variables = module.global_variables.iter();
        Ok(Self {
            tree,
            semantics: Semantics::new(tree),
            target,
            identifiers: Identifiers::new(tree.text, target, is_engines),
            host,
            draft: Draft::default(),
            comments: comments.map(|token| token.range).collect(),
            references: tree.references(),
            locals: HashMap::new(),
            padding: HashMap::new(),
            structs: module.types.iter().filter_map(|(_, ty)| Some((ty.name.as_deref()?, &ty.inner))).collect(),
            bindings: variables.filter_map(|(_, it)| Some((it.name.as_deref()?, it.binding?))).collect(),
            pieces: Vec::new(),
            keys: HashMap::new(),
        })
    }

    pub fn source_of(&self, expression: ExpressionId) -> &'t str {
        self.tree.text_of(self.tree[expression].span)
    }

    /// Writes a piece unless one has that `key`, and makes the current piece depend on it.
    pub fn piece(&mut self, key: &str, write: impl FnOnce(&mut Self) -> Result<String>) -> Result<PieceId> {
        let id = match self.keys.get(key) {
            Some(&id) => id,
            None => {
                let outer = std::mem::take(&mut self.draft);
                let code = write(self);
                let piece = std::mem::replace(&mut self.draft, outer).piece;
                let id = PieceId(self.pieces.len());
                self.pieces.push(Piece { code: code?.trim_end().into(), ..piece });
                self.keys.insert(key.into(), id);
                id
            }
        };
        self.draft.piece.traits.add(self.pieces[id.0].traits);
        self.draft.piece.uses.push(id);
        Ok(id)
    }

    /// Returns the name of a function of ours. `write` gets that name, and gives the overload for `signature`.
    pub fn helper(
        &mut self,
        name: &str,
        signature: &str,
        write: impl FnOnce(&mut Self, &str) -> Result<String>,
    ) -> Result<String> {
        let name = self.identifiers.of(Role::Generated, name);
        self.piece(&format!("{name}({signature})"), |writer| write(writer, &name))?;
        self.draft.piece.traits.calls = true;
        Ok(name)
    }

    /// Returns the result of `write`, and the traits of what it wrote.
    pub(super) fn observe<T>(&mut self, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Traits)> {
        let before = std::mem::take(&mut self.draft.piece.traits);
        let result = write(self)?;
        let own = self.draft.piece.traits;
        self.draft.piece.traits.add(before);
        Ok((result, own))
    }

    /// Says that the current piece compiles only in some stages.
    pub fn bind_to_stage(&mut self) {
        self.draft.piece.traits.is_stage_bound = true;
    }

    /// Adds a line to the current piece. Further lines of `text` are moved in.
    pub(super) fn line(&mut self, text: &str) {
        for (index, line) in text.lines().enumerate() {
            let margin = "    ".repeat(self.draft.depth + usize::from(index > 0));
            self.draft.piece.code += &format!("{margin}{}\n", line.trim_end());
        }
    }

    pub fn get(&self, id: PieceId) -> &Piece {
        &self.pieces[id.0]
    }

    pub fn is_written(&self, key: &str) -> bool {
        self.keys.contains_key(key)
    }

    /// Returns `roots`, which are placed last, and all that they use, in the order of the source as far as each comes after what it uses.
    pub fn needed_by(&self, roots: &[PieceId]) -> Vec<PieceId> {
        let mut all = self.after_their_uses(roots);
        // A helper that needs a struct of the author's waits for its first use.
        let mut waiting = HashSet::new();
        for &id in &all {
            let waits = |used: &PieceId| self.get(*used).offset > 0 || waiting.contains(used);
            if self.get(id).offset == 0 && self.get(id).uses.iter().any(waits) {
                waiting.insert(id);
            }
        }
        all.retain(|id| !waiting.contains(id));
        all.sort_by_key(|id| (self.get(*id).offset, id.0));
        self.after_their_uses(&all)
    }

    fn after_their_uses(&self, roots: &[PieceId]) -> Vec<PieceId> {
        fn visit(writer: &Writer, id: PieceId, seen: &mut HashSet<PieceId>, order: &mut Vec<PieceId>) {
            if seen.insert(id) {
                for &used in &writer.get(id).uses {
                    visit(writer, used, seen, order);
                }
                order.push(id);
            }
        }
        let mut seen = HashSet::new();
        let mut order = Vec::new();
        for &root in roots {
            visit(self, root, &mut seen, &mut order);
        }
        order
    }

    /// Returns what the current piece has used so far.
    pub(super) fn needed_so_far(&self) -> Vec<PieceId> {
        self.after_their_uses(&self.draft.piece.uses)
    }

    /// Makes the current piece come after all of the author's.
    pub fn place_last(&mut self) {
        self.draft.piece.offset = usize::MAX;
    }

    /// Joins pieces, with an empty line around each that has several.
    pub fn joined(&self, pieces: &[PieceId]) -> String {
        let mut text = String::new();
        let mut was_long = false;
        for code in pieces.iter().map(|id| &self.get(*id).code).filter(|code| !code.is_empty()) {
            let is_long = code.contains('\n');
            if !text.is_empty() && (is_long || was_long) {
                text.push('\n');
            }
            text += code;
            text.push('\n');
            was_long = is_long;
        }
        text
    }

    pub(super) fn type_of(&self, expression: ExpressionId) -> Result<Type<'t>> {
        self.semantics.pointee_of(expression).with_context(|| format!("the type of `{}`", self.excerpt(expression)))
    }

    /// Returns the start of an expression, for a message.
    pub(super) fn excerpt(&self, expression: ExpressionId) -> String {
        self.source_of(expression).chars().take(60).collect()
    }
}
