//! Deletes unfinished outputs when a signal such as Ctrl-C ends the command.

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{fs, process, thread};

use osgish_io::internal::AtomicFile;
use signal_hook::consts::signal::*;
use signal_hook::{flag, low_level};

#[cfg(unix)]
const SIGNALS: &[c_int] = &[SIGINT, SIGTERM, SIGHUP];
#[cfg(not(unix))]
const SIGNALS: &[c_int] = &[SIGINT, SIGTERM];

/// A handler may do no more than set a flag, so a thread looks at that flag this often.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The number of the signal that has arrived, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Returns the signals that ask the command to stop, less those that it was told to ignore, as by
/// `nohup`. Only Linux tells which those are; elsewhere only `SIGINT` and `SIGTERM` are returned.
pub(crate) fn stop_signals() -> impl Iterator<Item = c_int> {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    SIGNALS
        .iter()
        .copied()
        .filter(move |&signal| match ignored {
            Some(bits) => bits >> (signal - 1) & 1 == 0,
            None => signal == SIGINT || signal == SIGTERM,
        })
}

/// Starts watching for the signals. If that fails, they end the command in the usual way.
pub(crate) fn watch() {
    let watcher = thread::Builder::new().spawn(|| {
        loop {
            thread::sleep(POLL_INTERVAL);
            end_if_received();
        }
    });
    if watcher.is_err() {
        return;
    }
    for signal in stop_signals() {
        // Ctrl-C also ends the program that feeds a pipe. The cancel flag takes effect at once, so
        // the answers to half of the input cannot replace a file before the thread wakes.
        _ = flag::register_usize(signal, RECEIVED.clone(), signal as usize)
            .and_then(|_| flag::register(signal, AtomicFile::cancel_flag()));
    }
}

/// Ends the process as the signal would have, if one has arrived.
pub(crate) fn end_if_received() {
    let signal = RECEIVED.load(Ordering::SeqCst) as c_int;
    if signal == 0 {
        return;
    }
    AtomicFile::cancel_all();
    _ = low_level::emulate_default_handler(signal);
    process::exit(128 + signal);
}
