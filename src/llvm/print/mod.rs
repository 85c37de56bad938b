//! Writes generic MIR as LLVM IR text, which LLVM 22 and lanec's own reader accept.

mod constants;
mod function;
mod instructions;
mod names;

use std::cell::RefCell;
use std::collections::BTreeSet;

use self::names::{identifier, quoted};
use super::translate::attributes::{ATTRIBUTES, CONVENTIONS, LINKAGES, VISIBILITIES};
use super::translate::metadata::{METADATA_KINDS, Meaning};
use crate::mir::{
    AddrSpace, Aggregate, AggregateId, CallConv, Context, FnAttrs, FunctionDecl, Linkage, Module, Param,
    ParamAttrs, Symbol, SymbolData, SymbolKind, Type, Variable, Visibility,
};

pub(crate) fn print(module: &Module) -> String {
    let cx = &module.context;
    let printer = Printer { cx, structs: RefCell::default(), intrinsics: RefCell::default() };
    let bodies: Vec<String> = module.functions.iter().map(|f| function::print(&printer, f)).collect();
    let defined: BTreeSet<Symbol> = module.functions.iter().map(|f| f.symbol).collect();

    let (mut variables, mut declarations) = (String::new(), String::new());
    for (symbol, data) in &cx.symbols {
        match &data.kind {
            SymbolKind::Variable(variable) => variables += &printer.variable(data, variable),
            SymbolKind::Function(_) if !defined.contains(&symbol) => {
                declarations += &format!("declare {}\n", printer.prototype(symbol, None));
            }
            SymbolKind::Function(_) | SymbolKind::Removed => {}
        }
    }
    declarations.extend(printer.intrinsics.take());

    let head = [target(cx), printer.struct_definitions(), variables];
    let sections = head.into_iter().chain(bodies).chain([declarations, module_metadata(cx)]);
    sections.filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

fn target(cx: &Context) -> String {
    let lines = [("datalayout", cx.layout.text()), ("triple", cx.triple.as_deref().unwrap_or_default())];
    let lines = lines.iter().filter(|(_, value)| !value.is_empty());
    lines.map(|(key, value)| format!("target {key} = {}\n", quoted(value))).collect()
}

fn module_metadata(cx: &Context) -> String {
    let flags = cx.flags.iter().filter(|(key, _)| key != "Debug Info Version");
    let flags: Vec<String> =
        flags.map(|(key, value)| format!("i32 1, !{}, i32 {value}", quoted(key))).collect();
    let version = Vec::from_iter(cx.opencl_version.map(|[major, minor]| format!("i32 {major}, i32 {minor}")));

    let formats = cx.printf_formats.iter().map(|format| format!("!{}", quoted(format))).collect();

    let mut modes = Vec::new();
    for data in cx.symbols.values() {
        for mode in data.as_function().into_iter().flat_map(|decl| &decl.modes) {
            let numbers = [mode.number].into_iter().chain(mode.operand).map(|number| format!("i32 {number}"));
            modes.push(format!(
                "ptr{} @{}, {}",
                address_space(data.space),
                quoted(&data.name),
                commas(numbers)
            ));
        }
    }

    let (mut text, mut first) = (String::new(), 0);
    for (name, nodes) in [
        ("llvm.module.flags", flags),
        ("opencl.ocl.version", version),
        ("llvm.printf.fmts", formats),
        ("spirv.ExecutionMode", modes),
    ] {
        let numbers = first..first + nodes.len();
        if !nodes.is_empty() {
            text +=
                &format!("!{name} = !{{{}}}\n", commas(numbers.clone().map(|number| format!("!{number}"))));
        }
        first = numbers.end;
        text.extend(numbers.zip(nodes).map(|(number, node)| format!("!{number} = !{{{node}}}\n")));
    }
    text
}

fn commas(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// `text` if `condition` holds, and otherwise nothing.
fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

/// With a space before it, unless it is empty. So are the other optional parts here.
fn address_space(AddrSpace(space): AddrSpace) -> String {
    if space == 0 { String::new() } else { format!(" addrspace({space})") }
}

fn convention(conv: CallConv) -> String {
    let keywords = CONVENTIONS.iter().filter(|entry| entry.2 == conv && conv != CallConv::C);
    keywords.map(|entry| format!(" {}", entry.0)).collect()
}

fn function_attributes(attrs: FnAttrs) -> String {
    let about_memory = FnAttrs::NO_READ | FnAttrs::NO_WRITE | FnAttrs::ARG_MEMORY_ONLY;
    let plain = ATTRIBUTES.meanings().filter(|(_, (meaning, _))| (attrs - about_memory).intersects(*meaning));
    let mut text: String = plain.map(|entry| format!(" {}", entry.0)).collect();
    if attrs.intersects(about_memory) {
        let access = ["readwrite", "write", "read", "none"][usize::from(attrs.bits() & 3)];
        text += &format!(" memory({}{access})", when(attrs.contains(FnAttrs::ARG_MEMORY_ONLY), "argmem: "));
    }
    text
}

fn linkage(data: &SymbolData) -> String {
    let linkage = LINKAGES.iter().filter(|entry| entry.1 == data.linkage && entry.1 != Linkage::External);
    let is_shown = data.visibility != Visibility::Default && !data.linkage.is_local();
    let visibility = VISIBILITIES.iter().filter(|entry| entry.1 == data.visibility && is_shown);
    linkage
        .map(|entry| entry.0)
        .chain(visibility.map(|entry| entry.0))
        .map(|word| format!(" {word}"))
        .collect()
}

struct Printer<'m> {
    cx: &'m Context,
    /// The structs that have been mentioned by name and not defined yet.
    structs: RefCell<BTreeSet<AggregateId>>,
    /// The declarations of the intrinsics that opcodes were written as.
    intrinsics: RefCell<BTreeSet<String>>,
}

impl Printer<'_> {
    /// A struct that holds aggregates goes by a name, or its spelling could grow exponentially.
    fn ty(&self, ty: Type) -> String {
        let Type::Aggregate(id) = ty else { return self.cx.types.display(ty).to_string() };
        match &self.cx.types[id] {
            Aggregate::Struct { fields, .. }
                if fields.iter().any(|field| matches!(field, Type::Aggregate(_))) =>
            {
                self.structs.borrow_mut().insert(id);
                format!("%struct.{}", id.as_u32())
            }
            _ => self.aggregate(id),
        }
    }

    fn aggregate(&self, id: AggregateId) -> String {
        match &self.cx.types[id] {
            &Aggregate::Array { element, length } => format!("[{length} x {}]", self.ty(element)),
            Aggregate::Struct { fields, .. } => {
                self.bracketed(Type::Aggregate(id), &commas(fields.iter().map(|&field| self.ty(field))))
            }
        }
    }

    /// `parts` in the brackets of the vector, array or struct `ty`.
    fn bracketed(&self, ty: Type, parts: &str) -> String {
        let Type::Aggregate(id) = ty else { return format!("<{parts}>") };
        match self.cx.types[id] {
            Aggregate::Array { .. } => format!("[{parts}]"),
            Aggregate::Struct { packed: false, .. } => format!("{{ {parts} }}"),
            Aggregate::Struct { packed: true, .. } => format!("<{{ {parts} }}>"),
        }
    }

    /// A struct's fields have lower ids than it has, so going downward meets each once.
    fn struct_definitions(&self) -> String {
        let next = || self.structs.borrow_mut().pop_last();
        let define = |id: AggregateId| format!("%struct.{} = type {}\n", id.as_u32(), self.aggregate(id));
        let lines: Vec<String> = std::iter::from_fn(next).map(define).collect();
        lines.into_iter().rev().collect()
    }

    fn symbol(&self, symbol: Symbol) -> String {
        format!("@{}", identifier(&self.cx.symbols[symbol].name))
    }

    fn variable(&self, data: &SymbolData, variable: &Variable) -> String {
        let contents = variable.initializer.as_ref().map(|contents| self.initializer(variable.ty, contents));
        format!(
            "@{} ={}{}{}{} {} {}{}, align {}\n",
            identifier(&data.name),
            when(contents.is_none() && data.linkage == Linkage::External, " external"),
            linkage(data),
            address_space(data.space),
            when(variable.is_externally_initialized, " externally_initialized"),
            if variable.is_constant { "constant" } else { "global" },
            if variable.ty == Type::Void { "{}".to_owned() } else { self.ty(variable.ty) },
            contents.map(|contents| format!(" {contents}")).unwrap_or_default(),
            variable.align.bytes(),
        )
    }

    fn param_attributes(&self, param: &Param) -> String {
        let (mut text, mut rest) = (String::new(), param.attrs);
        for (keyword, (_, attrs)) in ATTRIBUTES.meanings() {
            if !attrs.is_empty() && rest.contains(attrs) {
                rest -= attrs;
                let has_type =
                    attrs.intersects(ParamAttrs::BY_VAL | ParamAttrs::BY_REF | ParamAttrs::STRUCT_RET);
                text += &match param.pointee.filter(|_| has_type) {
                    Some(pointee) => format!(" {keyword}({})", self.ty(pointee)),
                    None => format!(" {keyword}"),
                };
            }
        }
        text.extend(param.align.map(|align| format!(" align {}", align.bytes())));
        text
    }

    /// What follows `declare` or, given the names of the parameters, `define`.
    fn prototype(&self, symbol: Symbol, names: Option<&[String]>) -> String {
        let (data, decl) = (&self.cx.symbols[symbol], self.cx.decl(symbol));
        let signature = self.cx.signature(decl.signature);
        let params = signature.params.iter().enumerate().map(|(index, param)| {
            let name = names.map(|names| format!(" {}", names[index])).unwrap_or_default();
            format!("{}{}{name}", self.ty(param.ty), self.param_attributes(param))
        });
        let mut text = format!(
            "{}{}{} {} {}({}){}{}",
            linkage(data),
            convention(signature.conv),
            self.param_attributes(&signature.result),
            self.ty(signature.result.ty),
            self.symbol(symbol),
            commas(params.chain(signature.variadic.then(|| "...".to_owned()))),
            address_space(data.space),
            function_attributes(decl.attrs),
        );
        for (key, value) in decl.settings.written() {
            text += &format!(" {}", quoted(key));
            text.extend((!value.is_empty()).then(|| format!("={}", quoted(value))));
        }
        if names.is_some() {
            text.extend(
                decl.personality.map(|personality| format!(" personality ptr {}", self.symbol(personality))),
            );
            text += &attachments(decl);
        }
        text.split_off(1)
    }
}

fn attachments(decl: &FunctionDecl) -> String {
    let mut text = String::new();
    let mut args = decl.kernel_args.clone();
    for (kind, meaning) in METADATA_KINDS.meanings() {
        if let Meaning::Arguments(field) = meaning
            && args.iter_mut().any(|arg| !field(arg).is_empty())
        {
            let strings = args.iter_mut().map(|arg| format!("!{}", quoted(field(arg))));
            text += &format!(" !{kind} !{{{}}}", commas(strings));
        }
    }
    let sizes = [
        ("reqd_work_group_size", decl.reqd_work_group_size),
        ("work_group_size_hint", decl.work_group_size_hint),
    ];
    for (kind, size) in sizes {
        text.extend(size.map(|[x, y, z]| format!(" !{kind} !{{i32 {x}, i32 {y}, i32 {z}}}")));
    }
    text.extend(decl.reqd_sub_group_size.map(|size| format!(" !intel_reqd_sub_group_size !{{i32 {size}}}")));
    text
}
