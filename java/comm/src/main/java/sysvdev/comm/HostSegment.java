package sysvdev.comm;

import java.util.stream.IntStream;
import sysvdev.engine.Mapping;

/** Makes one segment on each host, for the ranks of a communicator that are there. */
final class HostSegment {
  /** The ranks of the communicator that are on this host, in order. */
  final int[] ranks;

  private final Communicator on;
  private Mapping mapping;

  HostSegment(Communicator on) {
    this.on = on;
    ranks =
        IntStream.range(0, on.size())
            .filter(rank -> on.endpoint.isOnThisHost(on.team.jobRank(rank)))
            .toArray();
  }

  /** A step of a collective call. It returns once all have attached, or throws on all. */
  Mapping map(long bytes) {
    try {
      long[][] ids = Consensus.gather(on, 1, () -> new long[] {create(bytes)});
      Consensus.gather(on, 0, () -> attach((int) ids[ranks[0]][0]));
      return mapping;
    } catch (RuntimeException | Error e) {
      if (mapping != null) {
        mapping.close();
      }
      throw e;
    }
  }

  private int create(long bytes) {
    if (on.rank() != ranks[0]) {
      return 0;
    }
    mapping = Mapping.create(bytes);
    return mapping.id();
  }

  private long[] attach(int id) {
    if (mapping == null) {
      mapping = Mapping.attach(id);
    }
    return new long[0];
  }
}
