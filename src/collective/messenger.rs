//! What the algorithms need of the layer below: the endpoint, or a simulation of many ranks.

use crate::endpoint::{
    Address, EndpointGuard, Envelope, Error, Message, Pattern, SendBuffer, Ticket, Until,
};
use crate::job::Collective;

/// A method that fails with `WouldBlock` is called again after [`Self::suspend`].
pub trait Messenger {
    /// Writes one payload once for several ranks, and returns whether it could.
    fn share(
        &mut self,
        addresses: impl Iterator<Item = Address> + Clone,
        message: &Message,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<bool, Error>;

    /// It has finished with the buffer when it returns.
    fn start_send(
        &mut self,
        message: &Message,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<Ticket, Error>;

    fn finish_send(&mut self, ticket: Ticket) -> Result<(), Error>;

    /// `describe` is asked only if it has to wait.
    fn receive(
        &mut self,
        pattern: &Pattern,
        describe: impl FnOnce() -> Collective,
        read: impl FnMut(&Envelope, &[u8]),
    ) -> Result<(), Error>;

    fn suspend(&mut self) -> impl Future<Output = ()>;

    /// Runs code that may block or call the endpoint.
    fn unlocked<R>(&mut self, body: impl FnOnce() -> R) -> R;
}

impl Messenger for EndpointGuard<'_> {
    #[inline(always)]
    fn share(
        &mut self,
        addresses: impl Iterator<Item = Address> + Clone,
        message: &Message,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<bool, Error> {
        EndpointGuard::share(self, addresses, message, buffer)
    }

    #[inline(always)]
    fn start_send(
        &mut self,
        message: &Message,
        buffer: &(impl SendBuffer + ?Sized),
    ) -> Result<Ticket, Error> {
        self.start_piece(message, buffer)
    }

    fn finish_send(&mut self, ticket: Ticket) -> Result<(), Error> {
        EndpointGuard::finish_send(self, ticket, Until::Complete)
    }

    #[inline(always)]
    fn receive(
        &mut self,
        pattern: &Pattern,
        describe: impl FnOnce() -> Collective,
        mut read: impl FnMut(&Envelope, &[u8]),
    ) -> Result<(), Error> {
        match self.receive_piece_if_simple(pattern, &mut read) {
            true => Ok(()),
            false => self.receive_piece(*pattern, describe(), &mut read),
        }
    }

    fn suspend(&mut self) -> impl Future<Output = ()> {
        EndpointGuard::suspend(self)
    }

    fn unlocked<R>(&mut self, body: impl FnOnce() -> R) -> R {
        EndpointGuard::unlocked(self, body)
    }
}
