//! What a kernel expects of a launch.

use std::fmt;

use super::{Argument, Error, ErrorKind};
use crate::job::KernelStats;

/// A kernel's name and parameters. It prints as `saxpy(float a, global float* x)`.
#[derive(Clone, Debug)]
pub struct Signature {
    pub(super) stats: KernelStats,
    pub(super) parameters: Vec<Parameter>,
    pub(crate) required_group: Option<[u32; 3]>,
    /// The most work-items in a work-group.
    pub(super) largest_group: u32,
    /// Whether the code assumes that the grid is a multiple of the work-group size.
    pub(super) uniform_groups: bool,
}

/// One parameter of a kernel.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub(super) kind: ParameterKind,
    pub(super) name: Option<String>,
    pub(super) type_name: Option<String>,
}

/// Which [`Argument`] a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// A value of so many bytes.
    Value(usize),
    /// A pointer to global or constant memory.
    Buffer,
    /// A pointer to local memory.
    Local,
    /// An image.
    Image,
    /// A sampler.
    Sampler,
    /// A pipe, a queue or another object that no argument can stand for.
    Opaque,
}

impl Signature {
    /// The kernel's name.
    pub fn name(&self) -> &str {
        &self.stats.name
    }

    /// Its registers and memory, as far as the binary states them.
    pub fn stats(&self) -> &KernelStats {
        &self.stats
    }

    /// The parameters that a launch must supply.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Gives the parameters that have no type name one.
    pub(crate) fn add_type_names(&mut self, names: Vec<Option<String>>) {
        for (parameter, name) in self.parameters.iter_mut().zip(names) {
            parameter.type_name = parameter.type_name.take().or(name);
        }
    }

    pub(crate) fn refuse(&self, problem: impl fmt::Display) -> Error {
        ErrorKind::Launch.because(problem).at(format!("the kernel is {self}"))
    }

    /// Refuses any other number of arguments than that of the parameters.
    pub fn check_count(&self, given: usize) -> Result<(), Error> {
        match self.parameters.len() {
            wanted if wanted == given => Ok(()),
            1 => Err(self.refuse(format!("expected 1 argument, got {given}"))),
            wanted => Err(self.refuse(format!("expected {wanted} arguments, got {given}"))),
        }
    }

    pub(crate) fn check(&self, arguments: &[Argument<'_>]) -> Result<(), Error> {
        self.check_count(arguments.len())?;
        for (number, (parameter, argument)) in (1..).zip(self.parameters.iter().zip(arguments)) {
            let given = match argument {
                Argument::Value(bytes) => ParameterKind::Value(bytes.len()),
                Argument::Buffer(_) | Argument::Address(_) | Argument::Null => ParameterKind::Buffer,
                Argument::Local(_) => ParameterKind::Local,
                Argument::Image(bytes, layout) if bytes.len() == layout.bytes() => ParameterKind::Image,
                Argument::Image(bytes, layout) => {
                    let (size, wanted) = (bytes.len(), layout.bytes());
                    return Err(
                        self.refuse(format!("argument {number} has {size} bytes of texels, not {wanted}"))
                    );
                }
                Argument::Sampler(_) => ParameterKind::Sampler,
            };
            if given != parameter.kind {
                return Err(self.refuse(format!("argument {number} is {given}, not {}", parameter.kind)));
            }
        }
        Ok(())
    }
}

impl Parameter {
    /// Which argument it takes.
    pub fn kind(&self) -> ParameterKind {
        self.kind
    }

    /// Its name in the source, if the module records it.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its type as OpenCL C spells it, such as `float4*`, if the module records it.
    pub fn type_name(&self) -> Option<&str> {
        self.type_name.as_deref()
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(Parameter::to_string).collect();
        write!(f, "{}({})", self.name(), parameters.join(", "))
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kind, self.type_name()) {
            (ParameterKind::Buffer, ty) => write!(f, "global {}", ty.unwrap_or("void*"))?,
            (ParameterKind::Local, ty) => write!(f, "local {}", ty.unwrap_or("void*"))?,
            (ParameterKind::Value(size), None) => write!(f, "byte[{size}]")?,
            (ParameterKind::Image, None) => f.write_str("image")?,
            (ParameterKind::Sampler, None) => f.write_str("sampler_t")?,
            (_, ty) => f.write_str(ty.unwrap_or("opaque"))?,
        }
        self.name.iter().try_for_each(|name| write!(f, " {name}"))
    }
}

impl fmt::Display for ParameterKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(1) => f.write_str("a value of 1 byte"),
            Self::Value(size) => write!(f, "a value of {size} bytes"),
            Self::Buffer => f.write_str("a buffer"),
            Self::Local => f.write_str("local memory"),
            Self::Image => f.write_str("an image"),
            Self::Sampler => f.write_str("a sampler"),
            Self::Opaque => f.write_str("an object that cannot be passed"),
        }
    }
}
