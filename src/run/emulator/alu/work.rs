//! The values of one operation in all lanes, and how to map a plain Rust function over them.

use super::super::Result;
use super::super::state::{Mode, PerLane, State};
use super::Operation;
use super::precision::{Precision, Rounding};
use crate::run::ErrorKind;

pub(super) struct Work {
    pub(super) sources: [PerLane<u64>; 4],
    pub(super) results: PerLane<u64>,
    /// The carries, or a comparison's results.
    pub(super) mask: u64,
    pub(super) lanes: usize,
    /// The lanes that write their results.
    pub(super) enabled: u64,
    pub(super) mode: Mode,
    /// That of the result, if it is a float.
    pub(super) precision: Precision,
    pub(super) clamps: bool,
    pub(super) setting: u8,
}

impl Work {
    pub(super) fn new() -> Self {
        let (mode, precision) = (Mode(0), Precision::Single);
        Self {
            sources: [[0; _]; _],
            results: [0; _],
            mask: 0,
            lanes: 0,
            enabled: 0,
            mode,
            precision,
            clamps: false,
            setting: 0,
        }
    }

    #[inline]
    pub(super) fn begin(&mut self, operation: &Operation, state: &State) -> Result {
        let precision = operation.target.as_ref().and_then(|target| target.precision);
        if precision == Some(Precision::Double) && state.mode.rounding(Precision::Double) != Rounding::Nearest
        {
            return Err(ErrorKind::Unsupported.because("the emulator rounds doubles to nearest only"));
        }
        (self.lanes, self.enabled) = if operation.is_scalar { (1, 1) } else { (state.lanes(), state.exec()) };
        (self.mode, self.precision) = (operation.mode(state.mode), precision.unwrap_or(Precision::Single));
        (self.clamps, self.setting) = (operation.clamps, operation.setting);
        Ok(())
    }

    /// The function's parameters are the sources in order.
    #[inline]
    pub(super) fn map<Args, R: Value>(&mut self, function: impl LaneFn<Args, R>) {
        for lane in 0..self.lanes.min(self.results.len()) {
            self.results[lane] = function.call(&self.sources, lane).to_lane();
        }
    }

    /// For a function that also returns a bit of the mask.
    #[inline]
    pub(super) fn map_with_mask<Args, R: Value>(&mut self, function: impl LaneFn<Args, (R, bool)>) {
        self.mask = 0;
        for lane in (0..self.lanes.min(self.results.len())).rev() {
            let (result, bit) = function.call(&self.sources, lane);
            self.results[lane] = result.to_lane();
            self.mask = self.mask << 1 | u64::from(bit);
        }
    }

    #[inline]
    pub(super) fn test<Args>(&mut self, function: impl LaneFn<Args, bool>) {
        let lanes = (0..self.lanes.min(self.results.len())).rev();
        self.mask = lanes.fold(0, |mask, lane| mask << 1 | u64::from(function.call(&self.sources, lane)));
    }

    /// For a function whose exact result may leave `range`. Then the result carries, and wraps or clamps.
    #[inline]
    pub(super) fn map_exact<Args>(&mut self, (least, most): (i64, i64), function: impl LaneFn<Args, i64>) {
        self.mask = 0;
        for lane in (0..self.lanes.min(self.results.len())).rev() {
            let exact = function.call(&self.sources, lane);
            let fitted = exact.max(least).min(most);
            self.results[lane] = if self.clamps { fitted } else { exact }.to_lane();
            self.mask = self.mask << 1 | u64::from(fitted != exact);
        }
    }
}

/// A type that a lane's bits can be read as.
pub(super) trait Value {
    fn from_lane(bits: u64) -> Self;
    fn to_lane(self) -> u64;
}

macro_rules! values {
    ($($ty:ty: $from:expr, $to:expr;)+) => {$(
        impl Value for $ty {
            #[inline(always)]
            fn from_lane(bits: u64) -> Self { $from(bits) }
            #[inline(always)]
            fn to_lane(self) -> u64 { $to(self) }
        }
    )+};
    ($($ty:ty)+) => { values! { $($ty: |bits| bits as $ty, |value| value as u64;)+ } };
}

values!(u16 i16 u32 i32 u64 i64);
values! {
    f64: f64::from_bits, f64::to_bits;
    bool: |bits| bits != 0, u64::from;
    [u8; 4]: |bits| u32::to_le_bytes(bits as u32), |bytes| u32::from_le_bytes(bytes).into();
    [u16; 2]: |bits| [bits as u16, (bits >> 16) as u16], |[low, high]: [u16; 2]| u64::from(low) | u64::from(high) << 16;
}

/// A function of one to four [`Value`]s. `Args` only keeps the implementations apart.
pub(super) trait LaneFn<Args, R> {
    fn call(&self, sources: &[PerLane<u64>; 4], lane: usize) -> R;
}

macro_rules! arities {
    ($(($($arg:ident $index:tt)+))+) => {$(
        impl<$($arg: Value,)+ R, F: Fn($($arg),+) -> R> LaneFn<($($arg,)+), R> for F {
            #[inline(always)]
            fn call(&self, sources: &[PerLane<u64>; 4], lane: usize) -> R {
                self($($arg::from_lane(sources[$index][lane])),+)
            }
        }
    )+};
}

arities!((A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3));
