package mpi;

import sysvdev.SharedMemory;
import sysvdev.comm.HostMemory;

/** The part of a {@link SharedMemory} that needs this package. */
final class SharedBlock extends SharedMemory {
  private final Intracomm sharers;

  private SharedBlock(HostMemory memory, Intracomm parent) {
    super(memory);
    sharers = new Intracomm(memory.sharers(), parent);
  }

  static SharedMemory allocate(Intracomm parent, long bytes) throws MPIException {
    String call = "allocateShared";
    HostMemory memory = parent.recorded(call, on -> HostMemory.allocate(on, call, bytes));
    return new SharedBlock(memory, parent);
  }

  @Override
  public Intracomm comm() {
    return sharers;
  }

  @Override
  public void sync() throws MPIException {
    sharers.recorded("sync", on -> {
      synchronize("sync");
      return null;
    });
  }
}
