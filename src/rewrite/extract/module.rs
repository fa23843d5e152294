//! This module copies what lives at module scope, apart from functions: types, constants and global variables.

use std::ops::Range;

use indexmap::IndexMap;
use naga::valid::ModuleInfo;
use naga::{
    AddressSpace, Expression, FastHashMap, Function, GlobalVariable, Handle, Module, Scalar, ShaderStage, Span, Type,
    TypeInner,
};

use crate::ir::{self, Global, Value, operands};
use crate::rewrite::second_uv::SECOND_UV;

/// The buffer of lifted numbers is bound here. An effect's own resources go in group 0.
pub const NUMBERS_BINDING: naga::ResourceBinding = naga::ResourceBinding { group: 1, binding: 0 };
/// This many numbers fill the 16 KiB that every back end allows a uniform. Further numbers stay in the code.
pub const MAX_NUMBERS: usize = 4096;
/// A larger constant is taken for a table, which is cheaper left in the code, and not for a value to tune.
const MAX_LIFTED_BYTES: u32 = 256;

/// What the stages of one pipeline have in common. It grows as each stage is extracted.
#[derive(Debug, Default)]
pub struct Extraction {
    /// This has the name of the variable at each binding of group 0, and the stages that use it.
    pub resources: IndexMap<String, Vec<ShaderStage>>,
    /// Numbers are lifted into this. Without it they stay in the code.
    pub lifted: Option<LiftedNumbers>,
    /// Each uniform is mixed with a zero that the driver cannot foresee, so that it cannot compile the value in.
    pub disguises_uniforms: bool,
}

/// The contents of the buffer that a lifted shader reads in place of its literals.
#[derive(Debug)]
pub struct LiftedNumbers {
    pub bits: Vec<u32>,
    /// This has the index of each float in `bits`, and the range of text that it came from.
    pub floats: Vec<(usize, Range<usize>)>,
}

impl Default for LiftedNumbers {
    /// The buffer starts with the zero that disguises uniforms.
    fn default() -> Self {
        Self { bits: vec![0], floats: Vec::new() }
    }
}

/// A construct that the capabilities we validate with should have ruled out.
#[derive(Debug)]
pub struct Unsupported;

/// Maps each original to its copy.
type Copies<T> = FastHashMap<Handle<T>, Handle<T>>;

/// Builds the new module, and copies each thing into it once.
pub(super) struct ModuleCopier<'a> {
    pub from: &'a Module,
    pub info: &'a ModuleInfo,
    stage: ShaderStage,
    pub to: Module,
    pub extraction: &'a mut Extraction,
    types: Copies<Type>,
    globals: Copies<GlobalVariable>,
    pub functions: Copies<Function>,
    constants: Copies<naga::Constant>,
    global_expressions: Copies<Expression>,
    /// This has the index among the lifted numbers of each literal at module scope.
    pub number_indices: FastHashMap<Value, u32>,
    numbers_uniform: Option<Global>,
    /// This private variable holds the zero that disguises uniforms. It is added when the first one is read.
    pub opaque_zero: Option<Global>,
    /// These private variables have lifted initialisers, which the entry point must store.
    pub late_initialisers: Vec<(Global, Value)>,
}

impl<'a> ModuleCopier<'a> {
    pub fn new(from: &'a Module, info: &'a ModuleInfo, stage: ShaderStage, extraction: &'a mut Extraction) -> Self {
        let mut copier = Self {
            from,
            info,
            stage,
            to: Module::default(),
            extraction,
            types: FastHashMap::default(),
            globals: FastHashMap::default(),
            functions: FastHashMap::default(),
            constants: FastHashMap::default(),
            global_expressions: FastHashMap::default(),
            number_indices: FastHashMap::default(),
            numbers_uniform: None,
            opaque_zero: None,
            late_initialisers: Vec::new(),
        };
        copier.copy_predeclared_types();
        copier
    }

    /// Some back ends spell out the members of these types, so they keep their names.
    fn copy_predeclared_types(&mut self) {
        for (kind, &ty) in &self.from.special_types.predeclared_types {
            let mut copy = self.from.types[ty].clone();
            if let TypeInner::Struct { members, .. } = &mut copy.inner {
                for member in members {
                    member.ty = self.ty(member.ty);
                }
            }
            let copy = self.to.types.insert(copy, Span::UNDEFINED);
            self.types.insert(ty, copy);
            self.to.special_types.predeclared_types.insert(kind.clone(), copy);
        }
    }

    pub fn ty(&mut self, handle: Handle<Type>) -> Handle<Type> {
        if let Some(&copy) = self.types.get(&handle) {
            return copy;
        }
        let mut inner = self.from.types[handle].inner.clone();
        // The copy has no overrides, and by now each has its value.
        if let TypeInner::Array { size, .. } = &mut inner
            && let Ok(naga::proc::IndexableLength::Known(length)) = size.resolve(self.from.to_ctx())
        {
            *size = std::num::NonZeroU32::new(length).map_or(*size, naga::ArraySize::Constant);
        }
        match &mut inner {
            TypeInner::Pointer { base, .. } | TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => {
                *base = self.ty(*base)
            }
            TypeInner::Struct { members, .. } => {
                for member in members {
                    member.name = None;
                    member.ty = self.ty(member.ty);
                }
            }
            _ => {}
        }
        let copy = ir::add_type(&mut self.to, inner);
        self.types.insert(handle, copy);
        copy
    }

    /// Returns whether a constant of this type is small enough to lift.
    pub fn is_small(&self, ty: Handle<Type>) -> bool {
        self.from.types[ty].inner.size(self.from.to_ctx()) <= MAX_LIFTED_BYTES
    }

    /// Returns whether a variable of this type gets its first value from a store. An initialiser must be constant,
    /// so it cannot read lifted numbers.
    pub fn initialises_late(&self, ty: Handle<Type>) -> bool {
        self.extraction.lifted.is_some() && self.is_small(ty)
    }

    pub fn global(&mut self, handle: Global) -> Result<Global, Unsupported> {
        if let Some(&copy) = self.globals.get(&handle) {
            return Ok(copy);
        }
        let mut variable = self.from.global_variables[handle].clone();
        let name = variable.name.take().unwrap_or_default();
        variable.name = (name == SECOND_UV).then(|| name.clone());
        let late_initialiser = variable.init.take_if(|_| self.initialises_late(variable.ty));
        variable.ty = self.ty(variable.ty);
        variable.init = variable.init.map(|init| self.global_expression(init)).transpose()?;
        if let Some(binding) = &mut variable.binding {
            let entry = self.extraction.resources.entry(name);
            *binding = naga::ResourceBinding { group: 0, binding: entry.index() as u32 };
            entry.or_default().push(self.stage);
        }
        let copy = self.to.global_variables.append(variable, Span::UNDEFINED);
        self.late_initialisers.extend(late_initialiser.map(|init| (copy, init)));
        self.globals.insert(handle, copy);
        Ok(copy)
    }

    pub fn constant(&mut self, handle: Handle<naga::Constant>) -> Result<Handle<naga::Constant>, Unsupported> {
        if let Some(&copy) = self.constants.get(&handle) {
            return Ok(copy);
        }
        let naga::Constant { ty, init, .. } = self.from.constants[handle];
        let constant = naga::Constant { name: None, ty: self.ty(ty), init: self.global_expression(init)? };
        let copy = self.to.constants.append(constant, Span::UNDEFINED);
        self.constants.insert(handle, copy);
        Ok(copy)
    }

    fn global_expression(&mut self, handle: Value) -> Result<Value, Unsupported> {
        if let Some(&copy) = self.global_expressions.get(&handle) {
            return Ok(copy);
        }
        let mut expression = self.from.global_expressions[handle].clone();
        if let Expression::Constant(constant) = expression {
            return self.global_expression(self.from.constants[constant].init);
        }
        self.retype(&mut expression);
        for operand in operands::of_expression(&mut expression).ok_or(Unsupported)? {
            *operand = self.global_expression(*operand)?;
        }
        let copy = self.to.global_expressions.append(expression, Span::UNDEFINED);
        self.global_expressions.insert(handle, copy);
        Ok(copy)
    }

    /// Points the type that `expression` names, if any, at its copy.
    pub fn retype(&mut self, expression: &mut Expression) {
        if let Some(ty) = operands::named_type(expression) {
            *ty = self.ty(*ty);
        }
    }

    /// Returns the uniform that holds the lifted numbers, four to an element.
    pub fn numbers_uniform(&mut self) -> Global {
        *self.numbers_uniform.get_or_insert_with(|| {
            let base = ir::add_type(&mut self.to, ir::vec4(Scalar::U32));
            let size = naga::ArraySize::Constant(const { std::num::NonZeroU32::new(MAX_NUMBERS as u32 / 4).unwrap() });
            let array = TypeInner::Array { base, size, stride: 16 };
            ir::add_global(&mut self.to, array, AddressSpace::Uniform, Some(NUMBERS_BINDING))
        })
    }

    /// Returns the variable that disguises uniforms, if they are to be disguised.
    pub fn disguise(&mut self) -> Option<Global> {
        let add = || ir::add_private(&mut self.to, TypeInner::Scalar(Scalar::U32));
        self.extraction.disguises_uniforms.then(|| *self.opaque_zero.get_or_insert_with(add))
    }
}
