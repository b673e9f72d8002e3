package sysvdev;

import mpi.Intracomm;
import mpi.MPIException;
import sysvdev.comm.AbstractSharedMemory;
import sysvdev.comm.HostMemory;

/**
 * Zeroed memory that the ranks of one host share, from {@link Intracomm#allocateShared}. Its views
 * are as fast as any direct buffer, and MPI calls take them as buffers. The memory is freed when
 * the last rank closes it or ends.
 */
public abstract class SharedMemory extends AbstractSharedMemory {
  /** For package {@code mpi}. */
  protected SharedMemory(HostMemory memory) {
    super(memory);
  }

  /** Returns the ranks that share this memory, in their old order. Closing frees it too. */
  public abstract Intracomm comm();

  /** Waits for all ranks of {@link #comm}. Each then sees what all wrote before the call. */
  public abstract void sync() throws MPIException;
}
