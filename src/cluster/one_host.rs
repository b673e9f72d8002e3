//! What takes the place of `life_cycle.rs` where there are no clusters.

use std::sync::Arc;

use crate::job::{Member, PeerInfo};
use crate::sysv::SegmentId;
use crate::transport::{Error, Links};

pub fn exchange(member: &Member, inbox: SegmentId) -> Result<Vec<PeerInfo>, Error> {
    Ok(member.exchange(inbox)?)
}

pub fn connect(_: &mut Links, _: &Arc<Member>) -> Result<(), Error> {
    Ok(())
}
