package sysvdev.comm;

import java.nio.ByteBuffer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import sysvdev.engine.Collective;
import sysvdev.engine.MessagingException;

/**
 * The exchange that precedes a new communicator. Each rank of the parent picks the context on which
 * it will receive, and sends the others an entry: that context, and two of the call's ints.
 */
final class ContextExchange {
  static final int ENTRY_BYTES = 3 * Integer.BYTES;

  private static final String OF = " of ";

  private final Channel parent;
  private final ByteBuffer entries;

  /** Exchanges entries among all ranks of the parent. */
  ContextExchange(Channel parent, int first, int second) {
    this(parent);
    // They are sent as PACKED, so that a rank in the program's own Allgather sees a mismatch.
    parent.team.run(
        Collective.ALLGATHER, 0, null,
        entry(first, second), 0, ENTRY_BYTES, Channel.PACKED,
        entries.array(), 0, ENTRY_BYTES, Channel.PACKED);
  }

  private ContextExchange(Channel parent) {
    this.parent = parent;
    entries = ByteBuffer.allocate(ENTRY_BYTES * parent.team.size());
  }

  /** Exchanges entries among some ranks alone, in the parent's latest subset call. */
  ContextExchange(Communicator parent, int[] members, int digest) {
    this(parent);
    parent.subsets().exchange(members, entry(digest, members.length), entries.array());
  }

  private byte[] entry(int first, int second) {
    int context = parent.endpoint.newContext();
    return ByteBuffer.allocate(ENTRY_BYTES).putInt(context).putInt(first).putInt(second).array();
  }

  int context(int rank) {
    return entries.getInt(rank * ENTRY_BYTES);
  }

  int first(int rank) {
    return entries.getInt(rank * ENTRY_BYTES + Integer.BYTES);
  }

  int second(int rank) {
    return entries.getInt(rank * ENTRY_BYTES + 2 * Integer.BYTES);
  }

  /** Returns the parent's ranks that pass a test, in order. */
  int[] ranks(IntPredicate test) {
    return IntStream.range(0, parent.team.size()).filter(test).toArray();
  }

  /** Returns the job ranks of some of the parent's ranks. */
  int[] jobRanks(int[] members) {
    int[] ranks = new int[members.length];
    for (int i = 0; i < members.length; i++) {
      ranks[i] = parent.team.jobRank(members[i]);
    }
    return ranks;
  }

  /** Returns the new contexts of some of the parent's ranks. */
  int[] contexts(int[] members) {
    int[] contexts = new int[members.length];
    for (int i = 0; i < members.length; i++) {
      contexts[i] = context(members[i]);
    }
    return contexts;
  }

  int ownContext() {
    return context(parent.team.rank());
  }

  /** Makes a communicator of some of the parent's ranks, with the error handler of {@code from}. */
  Communicator open(Communicator from, Topology topology, String call, int[] members) {
    return new Communicator(
        parent.session, from, topology,
        name(call, parent), ownContext(), jobRanks(members), contexts(members));
  }

  /** Names the last call and the first ancestor, so that a name stays short at any depth. */
  static String name(String call, Channel parent) {
    int last = parent.name.lastIndexOf(OF);
    return call + OF + (last < 0 ? "" : "a descendant") + parent.name.substring(Math.max(0, last));
  }

  /** Throws unless all ranks sent the same two ints. */
  void checkAgreement(String what) {
    checkAgreement(ranks(rank -> true), what);
  }

  void checkAgreement(int[] members, String what) {
    int self = parent.team.rank();
    for (int rank : members) {
      if (first(rank) != first(self) || second(rank) != second(self)) {
        throw new MessagingException(
            "rank " + rank + " of " + parent.name + " passed another " + what
                + "; pass the same one on every rank");
      }
    }
  }
}
