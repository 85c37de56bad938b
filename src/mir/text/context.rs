//! The lines before the first body: the module's facts, its aggregates and its symbols.

use cranelift_entity::EntityRef;

use super::writer::quoted;
use super::{Reader, Text, Writer, record, words};
use crate::mir::{
    AddrSpace, Aggregate, Align, Assembly, CallConv, DataLayout, ExecutionMode, Fault, FloatKind, FnAttrs,
    FunctionDecl, Initializer, KernelArgInfo, Linkage, Opaque, Param, ParamAttrs, Relocation, Settings,
    Signature, SignatureId, Symbol, SymbolData, SymbolKind, Type, Variable, Visibility,
};

pub(super) fn write(w: &mut Writer) {
    let cx = w.cx;
    w.put("module")
        .property("triple", &cx.triple)
        .property("layout", &cx.layout.text().to_owned())
        .property("flags", &cx.flags)
        .property("opencl", &cx.opencl_version)
        .property("printf", &cx.printf_formats)
        .property("assemblies", &cx.assemblies)
        .put("\n");
    for (id, aggregate) in cx.types.aggregates() {
        w.write(&Type::Aggregate(id)).put(" = ").write(aggregate).put("\n");
    }
    for (symbol, data) in &cx.symbols {
        match &data.kind {
            SymbolKind::Function(decl) => w.write(&symbol).put(" = function ").write(decl),
            SymbolKind::Variable(variable) => w.write(&symbol).put(" = variable ").write(variable),
            SymbolKind::Removed => continue,
        };
        w.property("linkage", &data.linkage).property("visibility", &data.visibility);
        w.property("space", &data.space).put("\n");
    }
}

pub(super) fn read(r: &mut Reader) -> Result<(), Fault> {
    if r.eat_word("module") {
        r.cx.triple = r.property("triple")?;
        let loc = r.loc();
        r.cx.layout = DataLayout::parse(&r.property::<String>("layout")?)
            .map_err(|part| Fault::invalid(format_args!("`{part}` is no part of a data layout"), loc))?;
        r.cx.flags = r.property("flags")?;
        r.cx.opencl_version = r.property("opencl")?;
        r.cx.printf_formats = r.property("printf")?;
        r.cx.assemblies = r.property("assemblies")?;
        r.end_line()?;
    }
    while r.at("type.") {
        let name = r.word().unwrap_or_default();
        let aggregate = r.expect("=")?.read()?;
        let ty = r.cx.intern_aggregate(aggregate);
        r.aggregates.insert(name, ty);
        r.end_line()?;
    }
    announce_symbols(r)?;
    while r.at("@") {
        read_symbol(r)?;
    }
    Ok(())
}

/// Numbers the symbols in the order of their lines, since one may refer to a later one.
fn announce_symbols(r: &mut Reader) -> Result<(), Fault> {
    let start = r.loc();
    while r.at("@") || r.at("\n") {
        if r.at("@") {
            let (loc, label) = (r.loc(), r.label("@")?);
            let (linkage, visibility, space) = Default::default();
            let data =
                SymbolData { name: label.name, linkage, visibility, space, loc, kind: SymbolKind::Removed };
            if r.symbols.insert(label.key, r.cx.symbols.push(data)).is_some() {
                return Err(Fault::invalid(format_args!("`@{}` is declared twice", label.key), loc));
            }
        }
        r.skip_line();
    }
    r.rewind(start);
    Ok(())
}

fn read_symbol(r: &mut Reader) -> Result<(), Fault> {
    let symbol: Symbol = r.read()?;
    r.cx.symbols[symbol].kind = if r.expect("=")?.eat_word("variable") {
        let (loc, variable) = (r.loc(), r.read::<Variable>()?);
        if let Some(Initializer::Bytes { bytes, relocations }) = &variable.initializer {
            let layout = &r.cx.layout;
            let end = relocations.iter().try_fold(0, |end, at| {
                (at.position >= end)
                    .then(|| at.position.saturating_add(layout.store_size(Type::Ptr(at.space))))
            });
            let size = layout.size_of(variable.ty);
            if bytes.len() as u64 != size || end.is_none_or(|end| end > size) {
                return Err(Fault::invalid("the initializer does not fit the variable's type", loc));
            }
        }
        SymbolKind::Variable(variable)
    } else {
        SymbolKind::Function(r.expect_word("function")?.read()?)
    };
    r.cx.symbols[symbol].linkage = r.property("linkage")?;
    r.cx.symbols[symbol].visibility = r.property("visibility")?;
    r.cx.symbols[symbol].space = r.property("space")?;
    r.end_line()
}

record!(Variable: ty, align; is_constant, is_externally_initialized, initializer);
record!(Relocation: position, space, symbol; offset);
record!(KernelArgInfo: name; type_name, base_type_name, access, qualifiers);
record!(Param: ty; attrs, align, pointee);

words!(Linkage, "a linkage":
    External = "external", Internal = "internal", Private = "private",
    AvailableExternally = "available_externally", LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr",
    Weak = "weak", WeakOdr = "weak_odr", Common = "common", Appending = "appending", ExternWeak = "extern_weak");
words!(Visibility, "a visibility": Default = "default", Hidden = "hidden", Protected = "protected");
words!(CallConv, "a calling convention":
    C = "c", Fast = "fast", Cold = "cold", SpirFunc = "spir_func", SpirKernel = "spir_kernel",
    AmdgpuKernel = "amdgpu_kernel");

macro_rules! attribute_sets {
    ($($name:ty),*) => {$(
        impl Text for $name {
            fn write(&self, w: &mut Writer) {
                let names: Vec<&str> = self.iter_names().map(|(name, _)| name).collect();
                w.put(names.join(" ").to_ascii_lowercase());
            }

            fn read(r: &mut Reader) -> Result<Self, Fault> {
                let attrs = r.flags();
                // Version 1 kept a guess about the input here, which says nothing of what the code means.
                r.eat_word("optimised");
                Ok(attrs)
            }
        }
    )*};
}
attribute_sets!(FnAttrs, ParamAttrs);

impl Text for FunctionDecl {
    fn write(&self, w: &mut Writer) {
        w.write(&self.signature)
            .property("attrs", &self.attrs)
            .property("string_attrs", &self.settings.written().to_vec())
            .property("personality", &self.personality)
            .property("reqd_work_group_size", &self.reqd_work_group_size)
            .property("work_group_size_hint", &self.work_group_size_hint)
            .property("reqd_sub_group_size", &self.reqd_sub_group_size)
            .property("modes", &self.modes)
            .property("kernel_args", &self.kernel_args);
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        let (signature, attrs, loc) = (r.read()?, r.property("attrs")?, r.loc());
        Ok(Self {
            signature,
            attrs,
            settings: Settings::parse(r.property("string_attrs")?, loc)?.into(),
            personality: r.property("personality")?,
            reqd_work_group_size: r.property("reqd_work_group_size")?,
            work_group_size_hint: r.property("work_group_size_hint")?,
            reqd_sub_group_size: r.property("reqd_sub_group_size")?,
            modes: r.property("modes")?,
            kernel_args: r.property("kernel_args")?,
        })
    }
}

record!(Assembly: text, constraints;);
record!(ExecutionMode: number; operand);

impl Text for Symbol {
    fn write(&self, w: &mut Writer) {
        let label = w.symbols.of(*self, Some(&w.cx.symbols[*self].name));
        w.put(label);
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        let (loc, key) = (r.loc(), r.label("@")?.key);
        r.symbols
            .get(key)
            .copied()
            .ok_or_else(|| Fault::invalid(format_args!("`@{key}` is not declared"), loc))
    }
}

impl Text for SignatureId {
    fn write(&self, w: &mut Writer) {
        let Signature { conv, result, params, variadic } = w.cx.signature(*self);
        w.write(result).put(" (").list(params, |w, param| param.write(w)).put(")");
        w.property("conv", conv).property("variadic", variadic);
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        let signature = Signature {
            result: r.read()?,
            params: r.expect("(")?.list(")", Reader::read)?.into(),
            conv: r.property("conv")?,
            variadic: r.property("variadic")?,
        };
        Ok(r.cx.intern_signature(signature))
    }
}

impl Text for Initializer {
    fn write(&self, w: &mut Writer) {
        match self {
            Self::Undef => w.put("undef"),
            Self::Zero => w.put("zero"),
            Self::Bytes { bytes, relocations } => w.put(quoted(bytes)).property("relocations", relocations),
        };
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        Ok(if r.eat_word("undef") {
            Self::Undef
        } else if r.eat_word("zero") {
            Self::Zero
        } else {
            Self::Bytes { bytes: r.quoted()?, relocations: r.property("relocations")? }
        })
    }
}

impl Text for Align {
    fn write(&self, w: &mut Writer) {
        w.put(self.bytes());
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        r.word_as("an alignment", |word| Self::new(word.parse().ok()?))
    }
}

impl Text for AddrSpace {
    fn write(&self, w: &mut Writer) {
        w.put(self.0);
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        r.read().map(Self)
    }
}

impl Text for Aggregate {
    fn write(&self, w: &mut Writer) {
        match self {
            Self::Array { element, length } => w.put("array ").write(length).put(" x ").write(element),
            Self::Struct { fields, packed } => w.put("struct ").write(fields).property("packed", packed),
        };
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        Ok(if r.eat_word("array") {
            Self::Array { length: r.read()?, element: r.expect_word("x")?.read()? }
        } else {
            Self::Struct { fields: r.expect_word("struct")?.read()?, packed: r.property("packed")? }
        })
    }
}

impl Text for Type {
    fn write(&self, w: &mut Writer) {
        let types = &w.cx.types;
        match *self {
            Self::Aggregate(id) => w.put(format_args!("type.{}", id.index())),
            Self::Opaque(id) => {
                let Opaque { name, types, ints } = &types[id];
                w.put("target(").put(quoted(name.as_bytes()));
                w.property("types", types).property("ints", ints).put(")")
            }
            _ => w.put(types.display(*self)),
        };
    }

    fn read(r: &mut Reader) -> Result<Self, Fault> {
        if r.eat("<") {
            let lanes =
                r.word_as("a number of lanes", |word| word.parse().ok().filter(|&lanes| lanes > 0))?;
            let loc = r.expect_word("x")?.loc();
            let lane = Some(r.read::<Self>()?).filter(|lane| !lane.is_vector()).and_then(Self::scalar);
            r.expect(">")?;
            return Ok(Self::Vector(lane.ok_or_else(|| Fault::invalid("a lane is a scalar", loc))?, lanes));
        }
        if r.eat_word("ptr") {
            return r.property("addrspace").map(Self::Ptr);
        }
        if r.eat_word("target") {
            let name = r.expect("(")?.read::<String>()?.into();
            let opaque = Opaque { name, types: r.property("types")?, ints: r.property("ints")? };
            return Ok(r.expect(")")?.cx.types.intern_opaque(opaque));
        }
        let aggregate = r.aggregates.get(r.peek_word()).copied();
        r.word_as("a type", |word| match word {
            "void" => Some(Self::Void),
            "token" => Some(Self::Token),
            _ => aggregate
                .or_else(|| FloatKind::ALL.into_iter().find(|kind| kind.keyword() == word).map(Self::Float))
                .or_else(|| word.strip_prefix('i')?.parse().ok().filter(|&bits| bits > 0).map(Self::Int)),
        })
    }
}
