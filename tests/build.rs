//! Joins the guide's blocks of Rust into one file, as its reader does.

use std::path::PathBuf;
use std::{env, fs};

const GUIDE: &str = "../docs/guide.md";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed={GUIDE}");
    let guide = fs::read_to_string(GUIDE)?;
    let code: String = guide.split("```").filter_map(|block| block.strip_prefix("rust")).collect();
    fs::write(PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it")).join("guide.rs"), code)
}
