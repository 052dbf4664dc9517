//! Lets Ctrl+C, a kill or a closed terminal end the window in order.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::{consts, flag, low_level};

#[derive(Default)]
pub(super) struct Signals {
    /// The number of the last, or 0.
    caught: Arc<AtomicUsize>,
}

impl Signals {
    /// Holds back the first signal. A second ends the program at once, in case it is stuck.
    pub fn catch() -> io::Result<Self> {
        let (signals, again) = (Self::default(), Arc::new(AtomicBool::new(false)));
        for signal in [consts::SIGINT, consts::SIGTERM] {
            flag::register_conditional_default(signal, again.clone())?;
            flag::register(signal, again.clone())?;
            flag::register_usize(signal, signals.caught.clone(), signal as usize)?;
        }
        // A terminal that closes may send this twice.
        #[cfg(unix)]
        flag::register_usize(consts::SIGHUP, signals.caught.clone(), consts::SIGHUP as usize)?;
        Ok(signals)
    }

    pub fn caught(&self) -> Option<i32> {
        Some(self.caught.load(Ordering::Relaxed) as i32).filter(|signal| *signal != 0)
    }

    /// Ends the program as the signal would have, if there was one.
    pub fn deliver(&self) -> io::Result<()> {
        self.caught().map_or(Ok(()), low_level::emulate_default_handler)
    }
}
