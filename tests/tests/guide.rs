//! The program of `docs/guide.md`, with its test.

include!(concat!(env!("OUT_DIR"), "/guide.rs"));
