package sysvdev.comm;

import java.lang.invoke.VarHandle;
import sysvdev.AbstractMemory;
import sysvdev.engine.Mapping;

/** The memory that the ranks of one host share. An API's {@code SharedMemory} extends it. */
public abstract class AbstractSharedMemory extends AbstractMemory {
  private final HostMemory memory;

  /** Takes over the memory, and its communicator. */
  protected AbstractSharedMemory(HostMemory memory) {
    super("shared memory", memory.size());
    this.memory = memory;
  }

  /** Returns once all sharers have called it, and then each sees what all wrote before. */
  protected final void synchronize(String call) {
    VarHandle.fullFence();
    Collectives.barrier(Communicator.usable(memory.sharers()), call);
    VarHandle.acquireFence();
  }

  @Override
  protected final Mapping map() {
    return memory.mapping();
  }

  @Override
  protected final void release() {
    memory.mapping().close();
    Communicator sharers = memory.sharers();
    if (sharers.session.open && !sharers.isFreed()) {
      sharers.free();
    }
  }
}
