//! What an op's definition can say.

mod interfaces;
