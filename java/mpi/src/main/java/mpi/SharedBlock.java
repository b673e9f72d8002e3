package mpi;

import sysvdev.SharedMemory;
import sysvdev.comm.HostMemory;

/** The part of a {@link SharedMemory} that needs this package. */
final class SharedBlock extends SharedMemory {
  private final Intracomm sharers;

  private SharedBlock(HostMemory memory) {
    super(memory);
    sharers = new Intracomm(memory.sharers());
  }

  /** Its result type spares programs that share no memory the loading of these classes. */
  static SharedMemory of(HostMemory memory) {
    return new SharedBlock(memory);
  }

  @Override
  public Intracomm comm() {
    return sharers;
  }

  @Override
  public void sync() {
    sharers.collective("sync", on -> {
      synchronize("sync");
      return null;
    });
  }
}
