//! Whether this process runs alone, or as one rank of a job that `mpirun` started.

use std::sync::Arc;

use ttnn_ir::Diagnostic;

use crate::error::Result;
use crate::mesh::Transport;

/// The number of ranks, as the launchers of Open MPI and MPICH tell it.
fn launched_ranks() -> usize {
    let ranks = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"].iter().find_map(|name| std::env::var(name).ok()?.parse().ok());
    ranks.unwrap_or(1)
}

/// Waits for the first rank to end the job. After an error that all ranks meet, this lets that one write its reports,
/// and keeps the others from repeating its message.
pub(super) fn leave_error_to_first_rank(transport: &dyn Transport) -> Result<()> {
    transport.exchange(&[], &mut [(0, &mut [0])])
}

/// Calls `work` with the way to the other ranks, if there are any. An error in one rank is reported and ends them all.
#[cfg(feature = "mpi")]
pub(super) fn with_ranks(work: impl FnOnce(Option<Arc<dyn Transport>>) -> Result<()>) -> Result<()> {
    if launched_ranks() == 1 {
        return work(None);
    }
    let job = crate::mesh::mpi::Job::join()?;
    if let Err(error) = work(Some(job.transport())) {
        let rank = job.transport().rank();
        let ranks = job.transport().ranks();
        let error =
            Diagnostic::from(error).with_note(Diagnostic::note(format!("this happened in rank {rank} of {ranks}")));
        // In one write, so that the messages of several ranks do not mix.
        _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{error}\n").as_bytes());
        job.abort();
    }
    Ok(())
}

#[cfg(not(feature = "mpi"))]
pub(super) fn with_ranks(work: impl FnOnce(Option<Arc<dyn Transport>>) -> Result<()>) -> Result<()> {
    if launched_ranks() > 1 {
        ttnn_ir::cli::report(&Diagnostic::warning(
            "this was built without the feature `mpi`, so each rank runs the whole mesh",
        ));
    }
    work(None)
}
