package sysvdev.io;

import sysvdev.io.Peers.Step;

/** Opens and closes a file on all its ranks together, or fails on all. */
final class Opening {
  private Opening() {}

  /** Rank 0 goes first, since only one rank can create a file that must not exist. */
  static Storage open(Peers peers, String name, AccessMode mode) {
    peers.agree(Step.OPEN, new Outcome().attempt(mode::check), mode.flags())
        .checkSame(0, "the access mode");
    Outcome outcome = new Outcome();
    Storage storage = peers.rank == 0 ? outcome.get(() -> Storage.open(name, mode, true)) : null;
    try {
      peers.agree(Step.OPEN, outcome);
      if (peers.rank != 0) {
        storage = outcome.get(() -> Storage.open(name, mode, false));
      }
      peers.agree(Step.OPEN, outcome);
      return storage;
    } catch (RuntimeException e) {
      if (storage != null) {
        new Outcome().attempt(storage::close);
      }
      throw e;
    }
  }

  /** The outcome is that of the rank's last writes. A failure does not keep the file. */
  static void close(Peers peers, Storage storage, AccessMode mode, Outcome outcome) {
    Outcome closing = new Outcome().attempt(storage::close);
    outcome.attempt(() -> closing.orThrow(null));
    if (mode.has(AccessMode.DELETE_ON_CLOSE)) {
      peers.agree(Step.CLOSE, new Outcome());
      Outcome deleting = new Outcome();
      if (peers.rank == 0) {
        deleting.attempt(() -> Storage.delete(storage.path.toString()));
      }
      outcome.attempt(() -> deleting.orThrow(null));
    }
    peers.agree(Step.CLOSE, outcome);
  }
}
