package sysvdev.comm;

import java.util.function.Supplier;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.ExposedMemory;
import sysvdev.engine.Mapping;
import sysvdev.engine.MessagingException;
import sysvdev.engine.WindowControl;

/**
 * Where each rank's part of a window lies, and how this rank reaches it: by its address, or through
 * a {@link WindowBatch}. Each host has one segment. It holds a control for each rank there, and
 * then the memory of those ranks if the window is allocated.
 */
final class WindowParts implements AutoCloseable {
  /** Who provides a window's memory. */
  enum Flavor { ALLOCATED, OF_BUFFER, DYNAMIC }

  /** Keeps ranks' memory in pages of their own, on any platform. */
  private static final long PAGE_BYTES = 16 << 10;

  private static final long MOST_BYTES = 1L << 46;

  final WindowLink link;
  final Flavor flavor;
  final boolean hasOtherHosts;
  final Attached attached = new Attached();

  /** By rank; null on another host. */
  final WindowControl[] controls;

  /** By rank; null if it has no one address in this process. */
  final ExposedMemory[] memories;

  /** By rank, in bytes. */
  private final long[] sizes;

  private final long[] units;

  /** By rank, made at first use. */
  private final WindowBatch[] batches;

  private final Mapping mapping;
  private final WindowService service;

  /** How many fences this rank has finished. */
  private volatile int fences;

  private volatile boolean isAwaitingFences;
  private volatile boolean isClosed;

  /** What a target has refused, until a call that synchronises throws it. */
  private volatile MessagingException refusal;

  /**
   * A step of a collective call.
   *
   * @param parent the ranks
   * @param call the API's name for the call
   * @param flavor the same on all ranks
   * @param size this rank's size in bytes
   * @param unit the bytes that a displacement at this rank counts
   * @param given gives the memory of the flavor OF_BUFFER
   */
  WindowParts(
      Communicator parent, String call, Flavor flavor, long size, long unit,
      Supplier<ExposedMemory> given) {
    this.flavor = flavor;
    int ranks = parent.size();
    controls = new WindowControl[ranks];
    memories = new ExposedMemory[ranks];
    batches = new WindowBatch[ranks];
    sizes = new long[ranks];
    units = new long[ranks];
    HostSegment segment = new HostSegment(parent);
    hasOtherHosts = segment.ranks.length < ranks;
    try {
      exchangeSizes(parent, size, unit, given);
      mapping = map(parent, segment);
    } catch (RuntimeException | Error e) {
      attached.clear();
      throw e;
    }
    link = new WindowLink(parent.duplicate(call));
    service = needsMessages() && ranks > 1 ? new WindowService(this) : null;
    if (service != null) {
      service.start();
    }
  }

  private void exchangeSizes(
      Communicator parent, long size, long unit, Supplier<ExposedMemory> given) {
    long[][] all = Consensus.gather(parent, 3, () -> {
      checkSize(size);
      if (unit <= 0) {
        throw new MessagingException(
            ErrorClass.DISP, "the displacement unit is " + unit + " bytes; pass 1 or more");
      }
      if (flavor != Flavor.OF_BUFFER) {
        return new long[] {size, unit, flavor.ordinal()};
      }
      ExposedMemory own = given.get();
      attached.add(own);
      memories[parent.rank()] = own;
      return new long[] {own.size(), unit, flavor.ordinal()};
    });
    for (int rank = 0; rank < all.length; rank++) {
      sizes[rank] = all[rank][0];
      units[rank] = all[rank][1];
      if (all[rank][2] != flavor.ordinal()) {
        throw new MessagingException(
            ErrorClass.RMA_FLAVOR,
            "rank " + rank + " makes another kind of window; use one constructor on all ranks");
      }
    }
  }

  static long checkSize(long bytes) {
    if (bytes < 0 || bytes > MOST_BYTES) {
      throw new MessagingException(
          ErrorClass.SIZE, "the size is " + bytes + " bytes; pass a size of 0 or more");
    }
    return bytes;
  }

  private Mapping map(Communicator parent, HostSegment segment) {
    int[] here = segment.ranks;
    long controlBytes = WindowControl.bytes(parent.size());
    boolean isAllocated = flavor == Flavor.ALLOCATED;
    long[] starts = new long[here.length];
    long end = here.length * controlBytes;
    for (int i = 0; isAllocated && i < here.length; i++) {
      starts[i] = end + PAGE_BYTES - 1 & -PAGE_BYTES;
      end = starts[i] + sizes[here[i]];
    }
    Mapping made = segment.map(end);
    for (int i = 0; i < here.length; i++) {
      controls[here[i]] =
          new WindowControl(made, i * controlBytes, parent.size(), parent.session.member);
      if (isAllocated) {
        memories[here[i]] = ExposedMemory.of(made, starts[i], sizes[here[i]]);
      }
    }
    if (isAllocated) {
      attached.add(memories[parent.rank()]);
    }
    return made;
  }

  /** Tells whether some rank cannot address some other's memory. All ranks get one answer. */
  boolean needsMessages() {
    return flavor != Flavor.ALLOCATED || hasOtherHosts;
  }

  boolean isDynamic() {
    return flavor == Flavor.DYNAMIC;
  }

  long sizeAt(int rank) {
    return sizes[rank];
  }

  long unitAt(int rank) {
    return units[rank];
  }

  /** Returns null if no call has needed it. */
  WindowBatch batchIfAny(int target) {
    return batches[target];
  }

  WindowBatch batch(int target) {
    WindowBatch batch = batches[target];
    return batch != null ? batch : newBatch(target);
  }

  private synchronized WindowBatch newBatch(int target) {
    if (batches[target] == null) {
      batches[target] = new WindowBatch(this, target);
    }
    return batches[target];
  }

  int fences() {
    return fences;
  }

  void countFence() {
    fences++;
    if (isAwaitingFences) {
      synchronized (this) {
        notifyAll();
      }
    }
  }

  /** Holds a request back until this rank has finished the fences that its origin has. */
  void awaitFences(int count) {
    if (fences - count < 0) {
      awaitFencesSlowly(count);
    }
  }

  private synchronized void awaitFencesSlowly(int count) {
    isAwaitingFences = true;
    while (fences - count < 0 && !isClosed) {
      try {
        wait();
      } catch (InterruptedException e) {
        // Only the service thread waits here, and it is not the program's to interrupt.
      }
    }
    isAwaitingFences = false;
  }

  void reportLater(MessagingException failure) {
    refusal = failure;
  }

  /** Throws what a target has refused since the last such call. */
  void report() {
    MessagingException failure = refusal;
    if (failure != null) {
      refusal = null;
      throw failure;
    }
  }

  boolean isClosed() {
    return isClosed;
  }

  /** Gives up the thread, the memory and the segment. This is a local call. */
  @Override
  public void close() {
    synchronized (this) {
      if (isClosed) {
        return;
      }
      isClosed = true;
      notifyAll();
    }
    if (service != null) {
      service.finish();
    }
    attached.clear();
    mapping.close();
  }
}
