package sysvdev.comm;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.function.IntPredicate;
import sysvdev.engine.Collective;
import sysvdev.engine.MessagingException;

/**
 * The exchange that precedes a new communicator. Each rank of the parent picks the context on which
 * it will receive, and sends the others an entry: that context, and two of the call's ints.
 */
final class ContextExchange {
  private static final int ENTRY_INTS = 3;
  static final int ENTRY_BYTES = ENTRY_INTS * Integer.BYTES;

  private static final String OF = " of ";

  private final Channel parent;

  /** For each rank: its context and its two ints. */
  private final int[] entries;

  /** Exchanges entries among all ranks of the parent. */
  ContextExchange(Channel parent, int first, int second) {
    this.parent = parent;
    byte[] all = new byte[ENTRY_BYTES * parent.team.size()];
    // They are sent as PACKED, so that a rank in the program's own Allgather sees a mismatch.
    parent.team.run(
        Collective.ALLGATHER, 0, null,
        entry(first, second), 0, ENTRY_BYTES, Channel.PACKED, all, 0, ENTRY_BYTES, Channel.PACKED);
    entries = intsOf(all);
  }

  /** Exchanges entries among some ranks alone, in the parent's latest subset call. */
  ContextExchange(Communicator parent, int[] members, int digest, int tag) {
    this.parent = parent;
    byte[] all = new byte[ENTRY_BYTES * parent.team.size()];
    parent.subsets().exchange(members, tag, entry(digest, members.length), all);
    entries = intsOf(all);
  }

  private byte[] entry(int first, int second) {
    byte[] entry = new byte[ENTRY_BYTES];
    view(entry).put(new int[] {parent.endpoint.newContext(), first, second});
    return entry;
  }

  private static int[] intsOf(byte[] bytes) {
    int[] ints = new int[bytes.length / Integer.BYTES];
    view(bytes).get(ints);
    return ints;
  }

  private static IntBuffer view(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asIntBuffer();
  }

  int context(int rank) {
    return entries[rank * ENTRY_INTS];
  }

  int first(int rank) {
    return entries[rank * ENTRY_INTS + 1];
  }

  int second(int rank) {
    return entries[rank * ENTRY_INTS + 2];
  }

  /** Returns the parent's ranks that pass a test, in order. */
  int[] ranks(IntPredicate test) {
    int[] ranks = new int[parent.team.size()];
    int found = 0;
    for (int rank = 0; rank < ranks.length; rank++) {
      if (test.test(rank)) {
        ranks[found++] = rank;
      }
    }
    return Arrays.copyOf(ranks, found);
  }

  /** Sorts ranks by their second int. Those that have the same stay in order. */
  int[] sortBySecond(int[] ranks) {
    long[] keys = new long[ranks.length];
    boolean isSorted = true;
    for (int i = 0; i < keys.length; i++) {
      keys[i] = (long) second(ranks[i]) << Integer.SIZE | ranks[i];
      isSorted &= i == 0 || keys[i - 1] < keys[i];
    }
    return isSorted ? ranks : Arrays.stream(keys).sorted().mapToInt(key -> (int) key).toArray();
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
