//! From a file to a verdict: all that the command and a library's user share.

mod budget;
mod compare;
mod expect;
mod extract;
mod inputs;
mod load;
mod outputs;
mod pair;
mod plan;
mod planner;
mod port;
#[cfg(feature = "report")]
mod report;
mod select;
mod session;
mod stand_in;
mod system;
mod watch;

use ttnn_ir::{Context, Operation};

pub use self::budget::Budget;
#[cfg(feature = "cli")]
pub(crate) use self::compare::Census;
pub use self::expect::{Expectation, Limits};
pub use self::extract::Extract;
pub use self::inputs::{Arguments, Inputs};
#[cfg(feature = "cli")]
pub(crate) use self::load::explain;
pub use self::load::{LoadedProgram, Loader, Revision, Stage};
pub use self::pair::Pair;
pub use self::plan::Plan;
pub use self::planner::Planner;
pub use self::port::Port;
pub use self::select::Selector;
pub use self::session::{Outputs, Session};
pub use self::system::SystemSource;
pub use self::watch::{Stop, Watch};

/// The line of the program's file that has `op`.
fn line_of(ctx: &Context, op: Operation) -> Option<u32> {
    op.origin(ctx).file_position(ctx).map(|(_, line, _)| line)
}

/// The first few of `names`, and how many more there are.
fn abridged(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<&str> = names.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
