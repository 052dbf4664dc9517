//! Work that a frame polls. It has a thread natively, and shares the page's in a browser.

use std::sync::mpsc;

/// A result that is being worked out. An `Err` holds the message of a panic.
pub struct Job<T>(mpsc::Receiver<Result<T, String>>);

impl<T: wgpu::WasmNotSend + 'static> Job<T> {
    /// Starts the work.
    pub fn spawn(work: impl AsyncFnOnce() -> T + wgpu::WasmNotSend + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        #[cfg(target_family = "wasm")]
        wasm_bindgen_futures::spawn_local(async move { drop(sender.send(Ok(work().await))) });
        #[cfg(not(target_family = "wasm"))]
        {
            let run = move || drop(sender.send(catch(|| pollster::block_on(work()))));
            // If there is no thread to be had the sender is dropped, which `poll` reports.
            let _ = std::thread::Builder::new()
                .name("frameloom job".into())
                .stack_size(crate::shader::STACK_BYTES)
                .spawn(run);
        }
        Self(receiver)
    }
}

impl<T> Job<T> {
    /// The result, if it is ready. It can be taken once.
    pub fn poll(&mut self) -> Option<Result<T, String>> {
        match self.0.try_recv() {
            Err(mpsc::TryRecvError::Empty) => None,
            result => Some(result.unwrap_or_else(|error| Err(error.to_string()))),
        }
    }

    /// The result, if it is ready in time.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(&mut self, timeout: std::time::Duration) -> Option<Result<T, String>> {
        match self.0.recv_timeout(timeout) {
            Err(mpsc::RecvTimeoutError::Timeout) => None,
            result => Some(result.unwrap_or_else(|error| Err(error.to_string()))),
        }
    }

    /// The result, however long it takes.
    #[cfg(not(target_family = "wasm"))]
    pub fn join(self) -> Result<T, String> {
        self.0.recv().unwrap_or_else(|error| Err(error.to_string()))
    }
}

/// Threads that last as long as it does, and are started as they are needed. Work that uses wgpu's error scopes needs
/// them, since a device never frees what it keeps for each thread that has had one.
#[cfg(not(target_family = "wasm"))]
pub(super) struct Crew {
    tasks: mpsc::Sender<Task>,
    waiting: std::sync::Arc<std::sync::Mutex<mpsc::Receiver<Task>>>,
    threads: std::sync::atomic::AtomicUsize,
}

#[cfg(not(target_family = "wasm"))]
type Task = Box<dyn FnOnce() + Send>;

#[cfg(not(target_family = "wasm"))]
impl Crew {
    pub fn new() -> Self {
        let (tasks, waiting) = mpsc::channel();
        Self { tasks, waiting: std::sync::Arc::new(waiting.into()), threads: 0.into() }
    }

    /// Starts all the work, on up to a thread for each core.
    pub fn spawn<T: Send + 'static>(&self, all: Vec<impl FnOnce() -> T + Send + 'static>) -> Vec<Job<T>> {
        static CORES: std::sync::LazyLock<usize> =
            std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        let wanted = all.len().min(*CORES);
        for _ in self.threads.fetch_max(wanted, std::sync::atomic::Ordering::Relaxed)..wanted {
            let waiting = self.waiting.clone();
            Job::spawn(async move || std::iter::from_fn(|| waiting.lock().ok()?.recv().ok()).for_each(|task| task()));
        }
        let start = |work| {
            let (sender, receiver) = mpsc::channel();
            let _ = self.tasks.send(Box::new(move || drop(sender.send(catch(work)))));
            Job(receiver)
        };
        all.into_iter().map(start).collect()
    }
}

/// Turns a panic in a library into its message.
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        text.unwrap_or("no message").to_owned()
    })
}

/// The result of a future that needs no waiting. wgpu's are such natively, and are not in a browser.
pub(crate) fn if_ready<T>(future: impl Future<Output = T>) -> Option<T> {
    match std::pin::pin!(future).poll(&mut std::task::Context::from_waker(std::task::Waker::noop())) {
        std::task::Poll::Ready(result) => Some(result),
        std::task::Poll::Pending => None,
    }
}
