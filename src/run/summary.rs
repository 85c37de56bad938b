//! What the emulator reports of a launch.

use std::fmt;

/// What the emulator counted in one launch, over all its waves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The waves that ran.
    pub waves: u64,
    /// The number of lanes in a wave.
    pub lanes: u64,
    /// Instructions executed. A dual-issue pair is one.
    pub instructions: u64,
    /// Those of them that work on each lane.
    pub vector_instructions: u64,
    /// The lanes that were active in those.
    pub active_lanes: u64,
    /// Cycles spent waiting for memory, by the simpler model in `docs/running.md`.
    pub stall_cycles: u64,
    /// For a launch that is [timed](super::Launch::timed).
    pub speed: Option<Speed>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { waves, lanes, instructions, vector_instructions, active_lanes, stall_cycles, speed } =
            *self;
        let average = active_lanes as f64 / vector_instructions.max(1) as f64;
        writeln!(f, "waves         {waves}")?;
        writeln!(f, "instructions  {instructions} ({vector_instructions} vector)")?;
        writeln!(f, "active lanes  {average:.1} of {lanes} on average")?;
        write!(f, "memory stalls {stall_cycles} cycles (modelled)")?;
        let Some(Speed { cycles, waves, bottleneck, busy_percent }) = speed else { return Ok(()) };
        write!(f, "\nspeed         {cycles} cycles for each wave, with {waves} on a SIMD (modelled)")?;
        match bottleneck {
            Bottleneck::Latency => {
                write!(f, "\nlimited by    {bottleneck}; no unit is over {busy_percent}% busy")
            }
            _ => write!(f, "\nlimited by    {bottleneck}, which is {busy_percent}% busy"),
        }
    }
}

/// How fast a full SIMD gets through waves like those of the first work-group, by the model in `docs/running.md`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Speed {
    /// The clock cycles that all its waves take together, divided by their number.
    pub cycles: u64,
    /// The waves on the SIMD.
    pub waves: u64,
    /// What keeps it from being faster.
    pub bottleneck: Bottleneck,
    /// How much of the time its busiest unit works.
    pub busy_percent: u64,
}

/// What limits a kernel's speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bottleneck {
    /// No unit is kept busy: the waves wait for results, or for each other.
    Latency,
    /// Scalar arithmetic, scalar loads and branches.
    ScalarUnit,
    /// Vector arithmetic, which on RDNA includes products of matrices.
    VectorUnit,
    /// Reciprocals, roots, exponentials and the like.
    TranscendentalUnit,
    /// MFMA.
    MatrixUnit,
    /// The bandwidth of LDS.
    Lds,
    /// The bandwidth of the first cache.
    Memory,
}

impl fmt::Display for Bottleneck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Latency => "latency",
            Self::ScalarUnit => "the scalar unit",
            Self::VectorUnit => "the vector unit",
            Self::TranscendentalUnit => "the transcendental unit",
            Self::MatrixUnit => "the matrix unit",
            Self::Lds => "LDS",
            Self::Memory => "the memory pipe",
        })
    }
}
