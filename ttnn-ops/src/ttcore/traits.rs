//! Traits that tell a compiler which ops it may evaluate ahead of time.

marker_traits! {
    /// The op makes a value from no tensor.
    Creation;
    /// The op must run every time, even on the same operands: its result is fresh memory, or random.
    NonCacheable;
    /// A function of constants gets its own copy of the op, instead of its result as an argument.
    DuplicateConstEval;
}
