//! Ranks that talk over MPI.

use std::sync::Arc;

use mpi::environment::Universe;
use mpi::request::scope;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};

use super::Transport;
use crate::error::{Result, bail};

/// MPI counts in `i32`, so longer messages go in pieces.
const PIECE: usize = 1 << 30;

/// This process's part in an MPI job. Only the thread that joined may run programs on it.
pub(crate) struct Job(Universe);

impl Job {
    pub(crate) fn join() -> Result<Self> {
        match mpi::initialize_with_threading(mpi::Threading::Funneled) {
            Some((universe, _)) => Ok(Self(universe)),
            None => bail!("MPI has been started in this process before"),
        }
    }

    pub(crate) fn transport(&self) -> Arc<dyn Transport> {
        let world = self.0.world();
        Arc::new(World { rank: world.rank() as usize, ranks: world.size() as usize })
    }

    /// Ends every rank with status 1, since the others may be waiting for this one.
    pub(crate) fn abort(&self) -> ! {
        self.0.world().abort(1)
    }
}

struct World {
    rank: usize,
    ranks: usize,
}

impl Transport for World {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.ranks
    }

    fn exchange(&self, sends: &[(usize, &[u8])], receives: &mut [(usize, &mut [u8])]) -> Result<()> {
        let world = SimpleCommunicator::world();
        let peer = |rank: usize| world.process_at_rank(rank as i32);
        scope(|scope| {
            let mut requests = Vec::new();
            for (rank, bytes) in sends {
                requests.extend(bytes.chunks(PIECE).map(|piece| peer(*rank).immediate_send(scope, piece)));
            }
            // The sends above do not block, so no order of receives can deadlock.
            for (rank, bytes) in receives {
                for piece in bytes.chunks_mut(PIECE) {
                    peer(*rank).receive_into(piece);
                }
            }
            for request in requests {
                request.wait_without_status();
            }
        });
        Ok(())
    }
}
