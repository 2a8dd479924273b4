//! Work without the GIL.
//!
//! It is done on a pool of threads, while the thread that asked for it waits. That one looks out for Ctrl-C, which
//! Python tells only its main thread of, and makes each call back into Python, so that a callback sees the caller's
//! context variables, debugger and `torch.no_grad()`.

use std::cell::OnceCell;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use ttnn_runtime::{Error, ErrorKind, Interrupt, Result};

use crate::errors::exception;

const SIGNAL_PERIOD: Duration = Duration::from_millis(50);
const STACK_BYTES: usize = 8 << 20;

/// A pool serves one call at a time, so a callback may start another call without waiting for its own threads.
static IDLE_POOLS: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

thread_local! {
    static TO_CALLER: OnceCell<Sender<Request>> = const { OnceCell::new() };
}

type Call = Box<dyn FnOnce(&Bound<'_, PyAny>) -> PyResult<()> + Send>;

enum Request {
    Call(Call),
    Done,
}

struct Pool {
    /// A process that was forked has none of its parent's threads.
    process: u32,
    size: Option<u16>,
    threads: rayon::ThreadPool,
    to_caller: Sender<Request>,
    requests: Receiver<Request>,
}

/// Ends the caller's wait, even after a panic.
struct DoneWhenDropped(Sender<Request>);

impl Drop for DoneWhenDropped {
    fn drop(&mut self) {
        _ = self.0.send(Request::Done);
    }
}

/// Does `job`, which neither calls back nor can be interrupted.
pub(crate) fn detached<T: Send>(py: Python<'_>, job: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    work(&py.None().into_bound(py), None, |_| job())
}

/// Does `job` on so many `threads`. Its [calls back](on_caller) get `host`.
///
/// An exception from one of those, or from a signal's handler, raises the job's interrupt and is passed on as it is.
pub(crate) fn work<T: Send>(
    host: &Bound<'_, PyAny>,
    threads: Option<u16>,
    job: impl FnOnce(Interrupt) -> Result<T> + Send,
) -> PyResult<T> {
    let py = host.py();
    let host = host.as_unbound();
    let pool = Pool::take(threads).map_err(|error| exception(py, &error))?;
    let interrupt = Interrupt::new();
    let mut outcome = None;
    let (pool, raised) = py.detach(|| pool.run(host, &interrupt, || outcome = Some(job(interrupt.clone()))));
    idle_pools().push(pool);
    raised?;
    outcome.expect("a job that did not panic has an outcome").map_err(|error| exception(py, &error))
}

/// From inside a job, has the waiting thread make `call` with the job's host.
pub(crate) fn on_caller<T: Send + 'static>(
    call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T> + Send + 'static,
) -> Result<T> {
    let (reply, answer) = channel();
    let call: Call = Box::new(move |host| {
        _ = reply.send(call(host)?);
        Ok(())
    });
    TO_CALLER.with(|sender| _ = sender.get().expect("jobs run on a pool").send(Request::Call(call)));
    answer.recv().map_err(|_| Error::of(ErrorKind::Interrupted, "was stopped by an exception in Python"))
}

/// It is locked only with the GIL held, and so never while Python forks.
fn idle_pools() -> MutexGuard<'static, Vec<Pool>> {
    IDLE_POOLS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    fn take(size: Option<u16>) -> Result<Self> {
        let process = std::process::id();
        let mut idle = idle_pools();
        if let Some(index) = idle.iter().rposition(|pool| pool.process == process && pool.size == size) {
            return Ok(idle.swap_remove(index));
        }
        let (to_caller, requests) = channel();
        let sender = to_caller.clone();
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(size.map_or(0, usize::from))
            .stack_size(STACK_BYTES)
            .start_handler(move |_| TO_CALLER.with(|cell| _ = cell.set(sender.clone())))
            .build()
            .map_err(|error| Error::new(format!("cannot start the threads: {error}")))?;
        Ok(Self { process, size, threads, to_caller, requests })
    }

    fn run(self, host: &Py<PyAny>, interrupt: &Interrupt, job: impl FnOnce() + Send) -> (Self, PyResult<()>) {
        let Self { process, size, threads, to_caller, requests } = self;
        let done = DoneWhenDropped(to_caller.clone());
        // The receiver is moved in, so that a panic here drops it, and no worker waits for an answer for ever.
        let (requests, raised) = threads.in_place_scope(move |scope| {
            scope.spawn(move |_| {
                job();
                drop(done);
            });
            let raised = serve(&requests, host, interrupt);
            (requests, raised)
        });
        (Self { process, size, threads, to_caller, requests }, raised)
    }
}

/// Answers requests until the job is done. After the first exception it drops them, which fails those who wait.
fn serve(requests: &Receiver<Request>, host: &Py<PyAny>, interrupt: &Interrupt) -> PyResult<()> {
    let mut outcome = Ok(());
    loop {
        let call: Call = match requests.recv_timeout(SIGNAL_PERIOD) {
            Ok(Request::Call(call)) => call,
            Err(RecvTimeoutError::Timeout) => Box::new(|host| host.py().check_signals()),
            Ok(Request::Done) | Err(RecvTimeoutError::Disconnected) => return outcome,
        };
        if outcome.is_err() {
            continue;
        }
        match Python::try_attach(|py| call(host.bind(py))) {
            Some(Ok(())) => continue,
            Some(Err(exception)) => outcome = Err(exception),
            // The interpreter is shutting down.
            None => {}
        }
        interrupt.raise();
    }
}
