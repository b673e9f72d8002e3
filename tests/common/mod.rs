//! Starts ranks of the engine without Java, on real segments.

use std::sync::{Arc, Mutex};

use sysvdev::datatype::copy::copy_into;
use sysvdev::endpoint::{Endpoint, RecvBuffer, Settings, SharedRecvBuffer};
use sysvdev::job::{Board, Member};
use sysvdev::sysv::Segment;
use sysvdev::transport::{Geometry, Inbox, Links};

/// Does what Java's `Inboxes` does. Also gives the rank's own segment.
pub fn open(
    board: Arc<Board>,
    rank: usize,
    most_bytes: usize,
    settings: Settings,
) -> (Endpoint, Arc<Segment>) {
    let member = Member::join(board, rank).unwrap();
    let size = member.size();
    let own = Arc::new(Segment::create(Geometry::within(size, most_bytes).bytes()).unwrap());
    Inbox::format(own.clone(), rank, size).unwrap();
    let cards = member.exchange(own.id()).unwrap();
    let attach = |peer: usize| Arc::new(Segment::attach(cards[peer].inbox.unwrap()).unwrap());
    let inboxes =
        Vec::from_iter((0..size).map(|peer| Inbox::open(attach(peer), peer, size).unwrap()));
    member.confirm().unwrap();
    let links = Links::new(rank, &inboxes);
    (Endpoint::new(Arc::new(member), links, settings), own)
}

/// A receive buffer.
#[derive(Clone)]
pub struct Bytes(pub Arc<Mutex<Vec<u8>>>);

impl Bytes {
    pub fn new(len: usize) -> Bytes {
        Bytes(Arc::new(Mutex::new(vec![0; len])))
    }
}

impl RecvBuffer for Bytes {
    fn write(&mut self, at: usize, from: &[u8]) {
        let mut buffer = self.0.lock().unwrap();
        let total = buffer.len();
        copy_into(&mut buffer[at..at + from.len()], from, total);
    }
}

impl SharedRecvBuffer for Bytes {
    fn share(&mut self) -> Box<dyn RecvBuffer + Send> {
        Box::new(self.clone())
    }
}
