//! The WASI preview 1 command: a request on stdin, its response on stdout.
#![cfg_attr(target_family = "wasm", no_main)]

#[cfg(not(target_family = "wasm"))]
fn main() {}

/// The standard library has no streams on this target, so these are WASI's own calls.
#[cfg(target_family = "wasm")]
mod command {
    use std::io::{self, Read, Write};
    use std::mem::MaybeUninit;

    #[unsafe(no_mangle)]
    extern "C" fn _start() {
        let answered = fairlead::answer(Stream(wasi::FD_STDIN), Stream(wasi::FD_STDOUT));
        if let Err(error) = &answered {
            _ = writeln!(Stream(wasi::FD_STDERR), "fairlead: {error}");
        }
        if !answered.unwrap_or(false) {
            // SAFETY: it takes no pointer.
            unsafe { wasi::proc_exit(1) }
        }
    }

    struct Stream(wasi::Fd);

    impl Read for Stream {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let buffers = [wasi::Iovec { buf: buffer.as_mut_ptr(), buf_len: buffer.len() }];
            // SAFETY: the host writes only within the buffer.
            as_io(unsafe { wasi::fd_read(self.0, &buffers) })
        }
    }

    impl Write for Stream {
        fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
            let buffers = [wasi::Ciovec { buf: buffer.as_ptr(), buf_len: buffer.len() }];
            // SAFETY: the host reads only the buffer.
            as_io(unsafe { wasi::fd_write(self.0, &buffers) })
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    /// `read_to_end` and `write_all` try again after `Interrupted`.
    fn as_io(result: Result<usize, wasi::Errno>) -> io::Result<usize> {
        result.map_err(|errno| match errno {
            wasi::ERRNO_INTR => io::ErrorKind::Interrupted.into(),
            // Node hands its own pipes on, which may not block.
            wasi::ERRNO_AGAIN => {
                sleep_a_millisecond();
                io::ErrorKind::Interrupted.into()
            }
            _ => io::Error::other(errno.message()),
        })
    }

    /// Not every host can wait for a stream to be ready.
    fn sleep_a_millisecond() {
        let clock = wasi::SubscriptionClock { id: wasi::CLOCKID_MONOTONIC, timeout: 1_000_000, precision: 0, flags: 0 };
        let u = wasi::SubscriptionU { tag: wasi::EVENTTYPE_CLOCK.raw(), u: wasi::SubscriptionUU { clock } };
        // SAFETY: there is room for the event of the one subscription.
        _ = unsafe { wasi::poll_oneoff(&wasi::Subscription { userdata: 0, u }, MaybeUninit::uninit().as_mut_ptr(), 1) };
    }
}
