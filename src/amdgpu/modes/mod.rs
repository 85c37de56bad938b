//! The mode that each function runs in, from the flags and from its own settings.
//!
//! A kernel chooses its mode. Any other function has no say in the hardware's state: it must suit every
//! kernel of the module and, if other objects can call it, the mode that it was written for.

mod features;

use cranelift_entity::SecondaryMap;

pub(crate) use self::features::Choices;
#[cfg(test)]
pub(crate) use self::features::FEATURES;
use super::isa::{Chip, Features, Subtarget, WaveSize};
use crate::mir::settings::Denormals;
use crate::mir::{Context, Fault, Loc, Module, Op, Settings, Symbol};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mode {
    pub(crate) subtarget: Subtarget,
    pub(crate) floats: FloatMode,
}

/// Rounding is to nearest even.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FloatMode {
    pub(crate) f32_denormals: Denormals,
    pub(crate) f16_f64_denormals: Denormals,
}

impl FloatMode {
    pub(crate) fn of(settings: &Settings) -> Self {
        Self { f32_denormals: settings.f32_denormals(), f16_f64_denormals: settings.denormals() }
    }

    /// A kernel has no caller, so it starts with denormals kept unless it says otherwise.
    pub(crate) fn at_launch(settings: &Settings) -> Self {
        let settled = |denormals| if denormals == Denormals::Flush { denormals } else { Denormals::Keep };
        Self {
            f32_denormals: settled(settings.f32_denormals()),
            f16_f64_denormals: settled(settings.denormals()),
        }
    }

    /// As two fields of the MODE register: that for `float`, and that for the other types.
    pub(crate) fn fields(self) -> [Option<u32>; 2] {
        [self.f32_denormals, self.f16_f64_denormals].map(|denormals| match denormals {
            Denormals::Flush => Some(0),
            Denormals::Keep => Some(3),
            Denormals::Dynamic => None,
        })
    }

    /// For code that runs in either.
    fn or(self, other: Self) -> Self {
        let either = |a, b| if a == b { a } else { Denormals::Dynamic };
        Self {
            f32_denormals: either(self.f32_denormals, other.f32_denormals),
            f16_f64_denormals: either(self.f16_f64_denormals, other.f16_f64_denormals),
        }
    }
}

pub(crate) struct Modes {
    /// What holds for the whole code object.
    pub(crate) common: Subtarget,
    of: SecondaryMap<Symbol, Option<Mode>>,
}

impl Modes {
    /// `flags` suit the chip.
    pub(crate) fn new(module: &Module, chip: &'static Chip, flags: Choices) -> Result<Self, Fault> {
        let cx = &module.context;
        let choices = own_choices(module, chip, flags)?;
        let common = common(module, chip, flags, &choices)?;
        let waves = waves(module, common, &choices)?;
        let own = |symbol: Symbol| {
            let settings = &cx.decl(symbol).settings;
            let floats =
                if cx.is_kernel(symbol) { FloatMode::at_launch(settings) } else { FloatMode::of(settings) };
            (floats, choices[symbol].spreads_groups(chip))
        };
        let symbols = || module.functions.iter().map(|f| f.symbol);
        let entries =
            symbols().filter(|&symbol| cx.is_kernel(symbol) || !cx.symbols[symbol].linkage.is_local());
        let ambient = entries.map(own).reduce(|a, b| (a.0.or(b.0), a.1 || b.1));

        let mut of = SecondaryMap::new();
        for symbol in symbols() {
            let (floats, spreads_groups) =
                ambient.filter(|_| !cx.is_kernel(symbol)).unwrap_or_else(|| own(symbol));
            let subtarget =
                Subtarget { wave: waves[symbol].unwrap_or(common.wave), spreads_groups, ..common };
            of[symbol] = Some(Mode { subtarget, floats });
        }
        Ok(Self { common, of })
    }

    pub(crate) fn of(&self, function: Symbol) -> Mode {
        self.of[function].expect("each function with a body has a mode")
    }
}

/// The wave size of the module's kernels, if they agree.
pub(crate) fn only_wave(
    module: &Module,
    chip: &'static Chip,
    flags: Choices,
) -> Result<Option<WaveSize>, Fault> {
    let choices = own_choices(module, chip, flags)?;
    let first = common(module, chip, flags, &choices)?.wave;
    let mut kernels = module.functions.iter().filter(|f| module.context.is_kernel(f.symbol));
    Ok(kernels.all(|f| choices[f.symbol].wave.unwrap_or(chip.usual_wave()) == first).then_some(first))
}

fn own_choices(module: &Module, chip: &Chip, flags: Choices) -> Result<SecondaryMap<Symbol, Choices>, Fault> {
    let cx = &module.context;
    let mut choices = SecondaryMap::new();
    // Most functions have the list of the one before.
    let mut last = ("", Choices::default());
    for f in &module.functions {
        let (decl, loc) = (cx.decl(f.symbol), cx.symbols[f.symbol].loc);
        if decl.settings.features != last.0 {
            let list = decl.settings.features.as_str();
            last =
                (list, Choices::parse(list, chip).map_err(|construct| Fault::unsupported(construct, loc))?);
        }
        let mut own = flags.or(last.1);
        if let Some(lanes) = decl.reqd_sub_group_size {
            let wave = [WaveSize::Wave32, WaveSize::Wave64].into_iter().find(|wave| wave.lanes() == lanes);
            let wave = wave.filter(|&wave| flags.wave.is_none_or(|asked| asked == wave));
            let refusal = || Fault::unsupported(format_args!("here, a sub-group of {lanes} work-items"), loc);
            own.wave = Some(wave.ok_or_else(refusal)?);
        }
        if own.wave == Some(WaveSize::Wave32) && !chip.has(Features::WAVE32) {
            return Err(Fault::invalid(
                format_args!("the input asks for wave32, which {} lacks", chip.name),
                loc,
            ));
        }
        choices[f.symbol] = own;
    }
    Ok(choices)
}

/// Its wave size is that of the first kernel or, without one, of the first function that names a size.
fn common(
    module: &Module,
    chip: &'static Chip,
    flags: Choices,
    choices: &SecondaryMap<Symbol, Choices>,
) -> Result<Subtarget, Fault> {
    let cx = &module.context;
    let mut all = flags;
    for f in &module.functions {
        let own = choices[f.symbol];
        if let Some(feature) = all.conflict_for_object(own) {
            let message = format_args!("functions of one code object cannot differ in `{feature}`");
            return Err(Fault::invalid(message, cx.symbols[f.symbol].loc));
        }
        all = all.or(own);
    }
    let first_kernel = module.functions.iter().find(|f| cx.is_kernel(f.symbol));
    let wave = first_kernel.map_or(all.wave, |kernel| choices[kernel.symbol].wave);
    let usual = Subtarget::new(chip, wave.unwrap_or(chip.usual_wave()));
    Ok(Subtarget {
        names_halves: all.names_halves.unwrap_or(usual.names_halves),
        xnack: all.xnack,
        sram_ecc: all.sram_ecc,
        flat_scratch: all.flat_scratch == Some(true),
        spreads_groups: flags.spreads_groups(chip),
        ..usual
    })
}

/// A function that names no wave size takes that of its callers. Nothing switches sizes at a call.
fn waves(
    module: &Module,
    common: Subtarget,
    choices: &SecondaryMap<Symbol, Choices>,
) -> Result<SecondaryMap<Symbol, Option<WaveSize>>, Fault> {
    let cx = &module.context;
    let (mut waves, mut bodies) = (SecondaryMap::new(), SecondaryMap::new());
    for f in &module.functions {
        let usual = cx.is_kernel(f.symbol).then(|| common.chip.usual_wave());
        (waves[f.symbol], bodies[f.symbol]) = (choices[f.symbol].wave.or(usual), Some(f));
    }
    if waves.values().flatten().all(|&wave| wave == common.wave) {
        return Ok(waves);
    }
    let mut pending: Vec<_> = module.functions.iter().filter(|f| waves[f.symbol].is_some()).collect();
    let mut uncalled = module.functions.iter();
    while let Some(f) = pending.pop().or_else(|| uncalled.find(|f| waves[f.symbol].is_none())) {
        let wave = *waves[f.symbol].get_or_insert(common.wave);
        for call in f.all_insts().filter(|&inst| matches!(f.op(inst), Op::Call(_))) {
            let Some(callee) = f.callee(call) else {
                return Err(Fault::unsupported(
                    "in a module with two wave sizes, an indirect call",
                    f.loc(call),
                ));
            };
            match (bodies[callee], waves[callee]) {
                (Some(body), None) => {
                    waves[callee] = Some(wave);
                    pending.push(body);
                }
                (_, Some(other)) if other != wave => {
                    return Err(mismatch(cx, callee, [wave, other], f.loc(call)));
                }
                _ => {}
            }
        }
    }
    Ok(waves)
}

fn mismatch(cx: &Context, callee: Symbol, [caller, own]: [WaveSize; 2], loc: Loc) -> Fault {
    let (name, caller, own) = (&cx.symbols[callee].name, caller.lanes(), own.lanes());
    Fault::invalid(format_args!("`@{name}` runs in wave{own}, but is called in wave{caller}"), loc)
}
