//! Code objects: from finished instructions and data to assembly text or ELF, independent of any IR.
//!
//! A code generator encodes each kernel with [`Code::new`], describes it in a [`Kernel`] and collects
//! those in a [`Program`]. All three outputs come from that, so they hold the same bytes.

mod abi;
mod annotations;
mod assembly;
pub(crate) mod bundle;
mod code;
pub(crate) mod descriptor;
mod elf;
mod image;
mod lines;
mod metadata;
mod statements;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use abi::{
    Access, AddressSpace, Argument, ArgumentKind, Arguments, Arrival, Hidden, Inputs, MOST_USER_SGPRS,
    Qualifiers,
};
pub(crate) use annotations::{Annotations, Comment, Heading, Kind, Topic, one_line, shortened};
pub(crate) use assembly::Name;
pub(crate) use code::{Code, Item, Label, Mark};
pub(crate) use elf::relocation;
pub(crate) use lines::LineRow;
pub(crate) use statements::{COMMENT_COLUMN, Spelling, Statement};

use super::isa::{Generation, IllegalInstruction, Subtarget};
use super::modes::FloatMode;

pub(crate) const OS_ABI_HSA: object::elf::OsAbi = object::elf::OsAbi(64);
/// The owner and the type of the note that holds the metadata.
pub(crate) const NOTE_OWNER: &[u8] = b"AMDGPU";
pub(crate) const NOTE_METADATA: u32 = 32;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ObjectError {
    #[error(transparent)]
    Illegal(#[from] IllegalInstruction),
    #[error("a branch goes to label {0}, which is not defined")]
    UndefinedLabel(u32),
    #[error("the symbol {0:?} is defined twice")]
    DuplicateSymbol(String),
    #[error(
        "the symbol {0:?} is not defined; add its module with --link, or write an object file and link that"
    )]
    Undefined(String),
    #[error("{0:?} cannot be the name of a symbol")]
    BadName(String),
    #[error("the global {0:?} is larger than 4 GiB or aligned to more than 64 KiB")]
    TooLarge(String),
    #[error("cannot write ELF: {0}")]
    Elf(#[from] object::write::Error),
    #[error("cannot write the line table: {0}")]
    Dwarf(#[from] gimli::write::Error),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum CodeObjectVersion {
    V5 = 5,
    #[default]
    V6 = 6,
}

/// Everything that goes into one code object.
#[derive(Debug)]
pub(crate) struct Program {
    /// Each function's code has its own wave size and its own way to place work-groups.
    pub(crate) subtarget: Subtarget,
    pub(crate) version: CodeObjectVersion,
    /// The major and minor version, if the source language is OpenCL C.
    pub(crate) opencl_version: Option<[u32; 2]>,
    pub(crate) printf_formats: Vec<String>,
    pub(crate) kernels: Vec<Kernel>,
    pub(crate) callees: Vec<Callee>,
    pub(crate) globals: Vec<Global>,
    /// The names of the symbols that another object defines.
    pub(crate) externals: Vec<String>,
}

impl Program {
    /// Text that `llvm-mc` assembles to the same code and data as [`Self::relocatable`] holds.
    pub(crate) fn assembly(&self) -> Result<String, ObjectError> {
        image::check(self)?;
        Ok(assembly::Assembly::new(self).to_string())
    }

    /// The kernels, and then the callees.
    pub(crate) fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        (0..self.kernels.len() + self.callees.len()).map(|index| self.function(index))
    }

    fn function(&self, index: usize) -> Function<'_> {
        match index.checked_sub(self.kernels.len()) {
            None => {
                let Kernel { name, code, annotations, .. } = &self.kernels[index];
                Function { name, code, annotations: annotations.as_ref() }
            }
            Some(callee) => {
                let Callee { name, code, annotations, .. } = &self.callees[callee];
                Function { name, code, annotations: annotations.as_ref() }
            }
        }
    }

    /// The labels and instructions in the assembly of each of [`Self::functions`] whose index is `wanted`.
    pub(crate) fn statements(&self, wanted: impl Fn(usize) -> bool) -> Vec<Vec<Statement<'static>>> {
        let assembly = assembly::Assembly::new(self);
        let of = |index| {
            assembly.statements(index).take_while(|_| wanted(index)).map(Statement::into_owned).collect()
        };
        (0..self.functions().count()).map(of).collect()
    }

    /// An ELF object for `ld.lld -shared`.
    pub(crate) fn relocatable(&self) -> Result<Vec<u8>, ObjectError> {
        Ok(elf::relocatable(self, &image::Image::new(self)?)?)
    }

    /// A code object that the runtime loads as it is: a `.hsaco` file.
    pub(crate) fn loadable(&self) -> Result<Vec<u8>, ObjectError> {
        if let Some(name) = self.externals.first() {
            return Err(ObjectError::Undefined(name.clone()));
        }
        Ok(elf::loadable(self, image::Image::new(self)?)?)
    }

    fn target_id(&self) -> String {
        format!("amdgcn-amd-amdhsa--{}", self.subtarget.target_id())
    }

    /// The name of every symbol but the descriptors.
    fn names(&self) -> impl Iterator<Item = &String> {
        let functions = self.kernels.iter().map(|it| &it.name).chain(self.callees.iter().map(|it| &it.name));
        let plain = self.callees.iter().filter_map(|it| it.alias().or(it.withheld_name()));
        functions.chain(plain).chain(self.globals.iter().map(|it| &it.name)).chain(&self.externals)
    }

    fn name(&self, symbol: Symbol) -> &str {
        match symbol {
            Symbol::Kernel(index) => &self.kernels[index].name,
            Symbol::Callee(index) => &self.callees[index].name,
            Symbol::Global(index) => &self.globals[index].name,
            Symbol::External(index) => &self.externals[index],
        }
    }
}

/// What kernels and callees have in common.
pub(crate) struct Function<'a> {
    pub(crate) name: &'a str,
    pub(crate) code: &'a Code,
    pub(crate) annotations: Option<&'a Annotations>,
}

/// An index into one of the lists of [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    Kernel(usize),
    Callee(usize),
    Global(usize),
    External(usize),
}

/// So many bytes after the start of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub(crate) symbol: Symbol,
    pub(crate) offset: i64,
}

/// A function that is no kernel.
#[derive(Debug)]
pub(crate) struct Callee {
    pub(crate) name: String,
    /// Its name in the source, if `name` is another.
    pub(crate) plain_name: Option<PlainName>,
    pub(crate) linkage: Linkage,
    pub(crate) code: Code,
    pub(crate) annotations: Option<Annotations>,
}

/// What becomes of the name by which code with another kind of stack would call a function.
#[derive(Debug)]
pub(crate) enum PlainName {
    /// It is a second symbol for the function.
    Alias(String),
    /// It is hidden and undefined, so that a reference to it cannot be left to the loader.
    Withheld(String),
}

impl Callee {
    fn alias(&self) -> Option<&String> {
        if let Some(PlainName::Alias(name)) = &self.plain_name { Some(name) } else { None }
    }

    fn withheld_name(&self) -> Option<&String> {
        if let Some(PlainName::Withheld(name)) = &self.plain_name { Some(name) } else { None }
    }

    const ALIGN: u64 = 4;
}

/// A kernel. It is always exported, together with its descriptor `<name>.kd`.
#[derive(Debug)]
pub(crate) struct Kernel {
    pub(crate) name: String,
    pub(crate) code: Code,
    pub(crate) inputs: Inputs,
    /// The dwords of its arguments that arrive in SGPRs.
    pub(crate) preloaded: u16,
    pub(crate) resources: Resources,
    pub(crate) mode: FloatMode,
    pub(crate) arguments: Arguments,
    pub(crate) max_flat_workgroup_size: u32,
    pub(crate) required_workgroup_size: Option<[u32; 3]>,
    /// Whether the code assumes that the grid is a multiple of the work-group size.
    pub(crate) uniform_workgroup_size: bool,
    pub(crate) annotations: Option<Annotations>,
}

impl Kernel {
    fn descriptor_name(&self) -> String {
        [&self.name, ".kd"].concat()
    }

    /// The numbered SGPRs that are in use, with those of long jumps.
    fn sgprs(&self) -> u16 {
        self.resources.sgprs.max(self.code.sgprs_for_jumps())
    }

    /// With the named ones that lie above the others: VCC, and on gfx9 the XNACK mask and the scratch base.
    fn all_sgprs(&self) -> u16 {
        let named = if self.code.subtarget.chip.generation == Generation::Gfx9 {
            6
        } else {
            2 * u16::from(self.resources.uses_vcc)
        };
        self.sgprs() + named
    }

    fn arrival(&self) -> Arrival {
        Arrival { inputs: self.inputs, preloaded: self.preloaded, subtarget: self.code.subtarget }
    }

    /// What its VGPRs and AGPRs take of a SIMD's registers.
    pub(crate) fn vector_registers(&self) -> u16 {
        self.code.subtarget.vector_registers(self.resources.vgprs, self.resources.agprs)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Resources {
    /// One more than the highest numbered SGPR that the items name.
    pub(crate) sgprs: u16,
    /// The same for VGPRs and for AGPRs.
    pub(crate) vgprs: u16,
    pub(crate) agprs: u16,
    pub(crate) uses_vcc: bool,
    /// LDS for each work-group, without that of `local` arguments.
    pub(crate) lds_bytes: u32,
    /// Private memory for each work-item.
    pub(crate) scratch_bytes: u32,
    /// Whether the code may need more than `scratch_bytes`.
    pub(crate) has_dynamic_stack: bool,
    /// For the metadata only.
    pub(crate) sgpr_spills: u32,
    pub(crate) vgpr_spills: u32,
}

/// A variable in global or constant memory.
#[derive(Debug)]
pub(crate) struct Global {
    pub(crate) name: String,
    pub(crate) linkage: Linkage,
    pub(crate) is_constant: bool,
    /// A power of two.
    pub(crate) align: u64,
    pub(crate) contents: Contents,
}

#[derive(Debug)]
pub(crate) enum Contents {
    /// So many bytes, which take no room in the file.
    Zeros(u64),
    /// Each pointer replaces the 8 bytes at its offset. They are in ascending order.
    Bytes { bytes: Vec<u8>, pointers: Vec<(u64, Address)> },
}

impl Global {
    fn size(&self) -> u64 {
        match &self.contents {
            Contents::Zeros(size) => *size,
            Contents::Bytes { bytes, .. } => bytes.len() as u64,
        }
    }
}

/// Who can see a symbol. Nothing can interpose an exported one, so code reaches it without a GOT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Linkage {
    /// This object.
    Local,
    /// The objects that it is linked with.
    Hidden { weak: bool },
    /// Also the runtime.
    Exported { weak: bool },
}

impl Linkage {
    const EXPORTED: Self = Self::Exported { weak: false };
}
