//! The ways in which an analysis can give up. Each errs on the safe side, and is told to the user.

/// What a function lacks of an analysis that was asked for. docs/limits.md has the limits.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
pub enum Shortfall {
    #[error("has all its branches counted as divergent: it is too large to tell")]
    Divergence,
    #[error("has no count of live registers: too many values are live through too many blocks")]
    Pressure,
    #[error("keeps its stack offsets: the depth of its stack is not known everywhere")]
    StackDepth,
    #[error("keeps its stack offsets: too many slots are live through too many blocks")]
    Slots,
    #[error("keeps its stack offsets and its spills: frames are not followed in this dialect")]
    NoFrames,
    #[error("keeps some of its spills: there are too many to fold")]
    Spills,
}
