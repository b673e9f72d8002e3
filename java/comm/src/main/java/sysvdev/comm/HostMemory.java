package sysvdev.comm;

import java.util.Arrays;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.Mapping;
import sysvdev.engine.MessagingException;

/**
 * What an {@link AbstractSharedMemory} is made of.
 *
 * @param mapping the caller's attachment
 * @param size its length in bytes
 * @param sharers the ranks that share it
 */
public record HostMemory(Mapping mapping, long size, Communicator sharers) {
  /** All ranks of the parent call this. Each host gets the most that any of its ranks asks for. */
  public static HostMemory allocate(Communicator parent, String call, long bytes) {
    Communicator sharers = CommFactory.splitByHost(parent, call, 0);
    try {
      return parent.collective(call, () -> allocate(parent, sharers, bytes));
    } catch (RuntimeException | Error e) {
      sharers.free();
      throw e;
    }
  }

  private static HostMemory allocate(Communicator parent, Communicator sharers, long bytes) {
    long[][] sizes = Consensus.gather(parent, 1, () -> new long[] {checkSize(bytes)});
    HostSegment segment = new HostSegment(parent);
    long size = Arrays.stream(segment.ranks).mapToLong(rank -> sizes[rank][0]).max().orElseThrow();
    return new HostMemory(segment.map(size), size, sharers);
  }

  private static long checkSize(long bytes) {
    if (bytes < 0) {
      throw new MessagingException(
          ErrorClass.SIZE,
          "the size is " + bytes + " bytes; pass 0 or more, and multiply as a long, as in 8L * n");
    }
    return bytes;
  }
}
