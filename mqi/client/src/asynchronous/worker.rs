//! The thread that makes one connection's calls, in the order they were asked for.

use std::sync::mpsc;
use std::thread;

use tokio::sync::oneshot;
use weir_types::{MqResult, Reason};

type Job = Box<dyn FnOnce() + Send>;

/// The thread finishes its jobs, and ends, once every clone has been dropped.
#[derive(Clone)]
pub(super) struct Worker(mpsc::Sender<Job>);

impl Worker {
    pub fn start() -> MqResult<Self> {
        let (sender, jobs) = mpsc::channel::<Job>();
        let started = thread::Builder::new()
            .name("weir-client".into())
            .spawn(move || jobs.into_iter().for_each(|job| job()));
        started.map(|_| Self(sender)).map_err(|error| Reason::RESOURCE_PROBLEM.because(error.to_string()))
    }

    /// The job runs whether or not anyone waits for its result.
    pub fn begin<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> oneshot::Receiver<T> {
        let (sender, result) = oneshot::channel();
        // If the thread has panicked the sender is dropped, which the receiver hears.
        let _ = self.0.send(Box::new(move || drop(sender.send(job()))));
        result
    }

    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> MqResult<T> + Send + 'static,
    ) -> MqResult<T> {
        self.begin(job).await.unwrap_or_else(|_| Err(ended()))
    }
}

pub(super) fn ended() -> weir_types::MqError {
    Reason::UNEXPECTED_ERROR.because("the connection's thread has ended")
}

/// A value whose drop may block, and so is left to the worker.
pub(super) struct Remote<T: Send + Sync + 'static> {
    value: Option<std::sync::Arc<T>>,
    pub worker: Worker,
}

impl<T: Send + Sync + 'static> Remote<T> {
    pub fn new(value: T, worker: Worker) -> Self {
        Self { value: Some(value.into()), worker }
    }

    pub fn value(&self) -> &std::sync::Arc<T> {
        self.value.as_ref().expect("it is taken only by the drop")
    }

    pub async fn run<R: Send + 'static>(
        &self,
        job: impl FnOnce(&T) -> MqResult<R> + Send + 'static,
    ) -> MqResult<R> {
        let value = self.value().clone();
        self.worker.run(move || job(&value)).await
    }
}

impl<T: Send + Sync + 'static> Drop for Remote<T> {
    fn drop(&mut self) {
        let value = self.value.take();
        self.worker.begin(move || drop(value));
    }
}
