//! A socket in plain blocking I/O, which polls briefly before it sleeps.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{EventfdFlags, PollFd, PollFlags, Timespec, eventfd, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{RecvFlags, SendAncillaryBuffer, SendFlags, recv, sendmsg};
use weir_wire::Poller;

const READ_BYTES_MIN: usize = 8 << 10;
const READ_BYTES_MAX: usize = 256 << 10;

/// Ends a connection's waiting get from another thread, with CALL_INTERRUPTED. No message is lost by it.
/// If no get is waiting, the next that waits is ended.
#[derive(Clone)]
pub struct Interrupter(Arc<OwnedFd>);

impl Interrupter {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self(eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?.into()))
    }

    pub fn interrupt(&self) {
        // This fails only when the count is at its highest, which interrupts as well.
        let _ = rustix::io::write(&self.0, &1u64.to_ne_bytes());
    }

    /// Withdraws an interrupt that has ended no wait, and says whether there was one.
    pub fn clear(&self) -> bool {
        rustix::io::read(&self.0, &mut [0; 8]).is_ok()
    }
}

pub struct Socket {
    socket: OwnedFd,
    poller: Poller,
    chunk: Vec<u8>,
    unread: std::ops::Range<usize>,
    pub silence_max: Duration,
    /// While this is set, an interrupt makes a read fail with `WouldBlock`.
    pub interrupter: Option<Interrupter>,
}

impl Socket {
    pub fn new(socket: impl Into<OwnedFd>, silence_max: Duration) -> Self {
        Self {
            socket: socket.into(),
            poller: Poller::default(),
            chunk: vec![0; READ_BYTES_MIN],
            unread: 0..0,
            silence_max,
            interrupter: None,
        }
    }

    /// Takes all that has come, and waits if nothing has.
    pub fn read_some(&mut self) -> io::Result<&[u8]> {
        self.fill()?;
        Ok(&self.chunk[std::mem::take(&mut self.unread)])
    }

    /// Whether the other end has closed it, or it has failed. This does not wait.
    pub fn has_ended(&self) -> bool {
        let mut watched = [PollFd::new(&self.socket, PollFlags::RDHUP)];
        poll(&mut watched, Some(&Timespec::default())).is_ok_and(|ready| ready > 0)
    }

    fn fill(&mut self) -> io::Result<()> {
        if !self.unread.is_empty() {
            return Ok(());
        }
        let (polls, since) = (self.poller.should_poll(), Instant::now());
        while polls && !self.try_receive()? && self.poller.keep_polling(since) {}
        if self.unread.is_empty() {
            // A blocked recv is also woken when the server reads our request, which poll is not.
            while self.wait(PollFlags::IN).and_then(|()| self.try_receive()).map(|got| !got)? {}
        } else {
            self.poller.paid_off();
        }
        Ok(())
    }

    fn try_receive(&mut self) -> io::Result<bool> {
        match retry_on_intr(|| recv(&self.socket, &mut self.chunk[..], RecvFlags::DONTWAIT)) {
            Err(Errno::AGAIN) => return Ok(false),
            Err(error) => return Err(error.into()),
            Ok((0, _)) => {
                return Err(io::Error::new(ErrorKind::UnexpectedEof, "the queue manager closed it"));
            }
            Ok((length, _)) => self.unread = 0..length,
        }
        if self.unread.end == self.chunk.len() {
            self.chunk.resize((self.chunk.len() * 2).min(READ_BYTES_MAX), 0);
        }
        Ok(true)
    }

    fn wait(&self, wanted: PollFlags) -> io::Result<()> {
        let interrupter = self.interrupter.as_ref().filter(|_| wanted == PollFlags::IN);
        let mut watched = vec![PollFd::new(&self.socket, wanted)];
        watched.extend(interrupter.map(|interrupter| PollFd::new(&interrupter.0, PollFlags::IN)));
        let limit = Timespec::try_from(self.silence_max).ok();
        if retry_on_intr(|| poll(&mut watched, limit.as_ref()))? == 0 {
            return Err(io::Error::new(
                ErrorKind::TimedOut,
                format!("nothing came for {} seconds", self.silence_max.as_secs()),
            ));
        }
        if watched[0].revents().is_empty() && interrupter.is_some_and(Interrupter::clear) {
            return Err(ErrorKind::WouldBlock.into());
        }
        Ok(())
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill()?;
        let length = (&self.chunk[self.unread.clone()]).read(buffer)?;
        self.unread.start += length;
        Ok(length)
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(bytes)])
    }

    fn write_vectored(&mut self, parts: &[IoSlice]) -> io::Result<usize> {
        let flags = SendFlags::NOSIGNAL | SendFlags::DONTWAIT;
        loop {
            match retry_on_intr(|| sendmsg(&self.socket, parts, &mut SendAncillaryBuffer::default(), flags)) {
                Err(Errno::AGAIN) => self.wait(PollFlags::OUT)?,
                sent => return Ok(sent?),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
