//! The card rules of ops that move data.
