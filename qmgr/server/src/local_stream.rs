//! A Unix socket that is watched for room to write only while it has none. tokio's own is always
//! watched for both, so each reply that a client read would wake the server for nothing.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};

pub struct LocalStream {
    /// `None` once it has failed to be watched.
    socket: Option<AsyncFd<UnixStream>>,
    is_full: bool,
}

impl LocalStream {
    pub fn new(stream: tokio::net::UnixStream) -> io::Result<Self> {
        Ok(Self { socket: Some(watch(stream.into_std()?, Interest::READABLE)?), is_full: false })
    }

    fn socket(&self) -> io::Result<&AsyncFd<UnixStream>> {
        self.socket.as_ref().ok_or(io::ErrorKind::NotConnected.into())
    }

    /// Watching a copy would be simpler, but would let clients that never read take the store's descriptors.
    fn set_full(&mut self, is_full: bool) -> io::Result<()> {
        if std::mem::replace(&mut self.is_full, is_full) != is_full {
            let interest = if is_full { Interest::READABLE | Interest::WRITABLE } else { Interest::READABLE };
            self.socket =
                self.socket.take().map(|socket| watch(socket.into_inner(), interest)).transpose()?;
        }
        Ok(())
    }
}

#[expect(
    deprecated,
    reason = "its successor is unsafe only for a type that can swap its descriptor, which a UnixStream cannot"
)]
fn watch(socket: UnixStream, interest: Interest) -> io::Result<AsyncFd<UnixStream>> {
    AsyncFd::with_interest(socket, interest)
}

impl AsyncRead for LocalStream {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        thread_local! {
            // Reading straight into `buffer` would mean zeroing all its spare room first, each time.
            static CHUNK: std::cell::RefCell<Vec<u8>> = vec![0; 256 << 10].into();
        }
        CHUNK.with_borrow_mut(|chunk| {
            let room = buffer.remaining().min(chunk.len());
            loop {
                let mut readiness = ready!(self.socket()?.poll_read_ready(context))?;
                if let Ok(length) = readiness.try_io(|socket| socket.get_ref().read(&mut chunk[..room])) {
                    let length = length?;
                    // A short read has emptied the socket.
                    if (1..room).contains(&length) {
                        readiness.clear_ready();
                    }
                    buffer.put_slice(&chunk[..length]);
                    return Poll::Ready(Ok(()));
                }
            }
        })
    }
}

impl AsyncWrite for LocalStream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        loop {
            match self.socket()?.get_ref().write(bytes) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                written => return Poll::Ready(written),
            }
            self.set_full(true)?;
            ready!(self.socket()?.poll_write_ready(context))?.clear_ready();
        }
    }

    fn poll_flush(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(self.set_full(false))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(self.socket()?.get_ref().shutdown(std::net::Shutdown::Write))
    }
}
