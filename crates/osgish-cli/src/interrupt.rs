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

/// The interval at which a background thread checks whether a signal has arrived. That thread
/// deletes the outputs, because a signal handler can safely do little more than set a flag.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// By shell convention, the exit status after a fatal signal is this plus the signal's number.
const SIGNAL_STATUS_BASE: c_int = 128;

/// The number of the signal that has arrived, or 0 if none has.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Returns the signals that should stop the command.
///
/// A signal that the process was set to ignore is left out, such as `SIGHUP` under `nohup`. Only
/// Linux reports which signals are ignored. On other systems `SIGHUP` is always left out, in case
/// it is ignored, so this returns `SIGINT` and `SIGTERM`.
pub(crate) fn stop_signals() -> impl Iterator<Item = c_int> {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored_bits = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    SIGNALS
        .iter()
        .copied()
        .filter(move |&signal| match ignored_bits {
            Some(bits) => bits >> (signal - 1) & 1 == 0,
            None => signal == SIGINT || signal == SIGTERM,
        })
}

/// Installs the signal handlers and starts the thread that polls for a signal.
///
/// If either step fails, the signals keep their default action.
pub(crate) fn watch() {
    let watcher = thread::Builder::new().spawn(|| {
        loop {
            thread::sleep(POLL_INTERVAL);
            exit_if_signaled();
        }
    });
    if watcher.is_err() {
        return;
    }

    for signal in stop_signals() {
        // Ctrl-C also ends the program that pipes in our input, so the input appears to end
        // normally. Partial results could then replace the output file before the polling thread
        // wakes. So the handler itself sets `AtomicFile`'s cancel flag, which stops any output from
        // replacing a file.
        _ = flag::register_usize(signal, RECEIVED.clone(), signal as usize)
            .and_then(|_| flag::register(signal, AtomicFile::cancel_flag()));
    }
}

/// If a signal has arrived, deletes the unfinished outputs and ends the process with the signal's
/// default action.
pub(crate) fn exit_if_signaled() {
    let signal = RECEIVED.load(Ordering::SeqCst) as c_int;
    if signal == 0 {
        return;
    }
    AtomicFile::cancel_all();
    _ = low_level::emulate_default_handler(signal);
    process::exit(SIGNAL_STATUS_BASE + signal);
}
