//! What the library needs to know of the process that it is in.

#![expect(unsafe_code, reason = "only libc can tell")]

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The four libraries are the same code, and `libmqic*` knows itself by its name.
pub fn is_client_only() -> bool {
    let mut info = MaybeUninit::uninit();
    // SAFETY: on success dladdr fills `info`, with a name that lives as long as this code does.
    let path = unsafe {
        if libc::dladdr(is_client_only as *const _, info.as_mut_ptr()) == 0 {
            return false;
        }
        CStr::from_ptr(info.assume_init().dli_fname)
    };
    path.to_bytes().rsplit(|&byte| byte == b'/').next().is_some_and(|name| name.starts_with(b"libmqic"))
}

/// Changes in the child of a fork, which must leave its parent's connections alone.
pub fn generation() -> u32 {
    static FORKS: AtomicU32 = AtomicU32::new(0);
    static WATCH: Once = Once::new();
    extern "C" fn note_fork() {
        FORKS.fetch_add(1, Relaxed);
    }
    // SAFETY: the handler only touches an atomic.
    WATCH.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(note_fork)) });
    FORKS.load(Relaxed)
}

pub fn is_main_thread() -> bool {
    // SAFETY: neither takes an argument or can fail.
    unsafe { libc::syscall(libc::SYS_gettid) == libc::c_long::from(libc::getpid()) }
}
