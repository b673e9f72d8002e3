package sysvdev.comm;

import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Team;

/**
 * The messages of the calls that make a communicator of a subset of the parent. Under MPJ Express
 * the other ranks need not call, so these are no collectives of the parent.
 *
 * <p>A rank without a valid group does not know the members, so it tells all ranks of its failure
 * and reads nothing. Each message holds the number of its sender's call, by which later calls skip
 * what is left over. The numbers agree if all ranks make each call, as the standard asks; where
 * no call has failed, they have no effect. If they differ after a failure, nothing tells which
 * calls belong together, so the call throws.
 */
final class SubsetCalls {
  /** A message: an entry of a {@link ContextExchange}, the call's number, and 1 for a failure. */
  private static final int NUMBER = ContextExchange.ENTRY_BYTES;

  private static final int FAILED = NUMBER + Integer.BYTES;
  private static final int MESSAGE_BYTES = FAILED + 1;
  private static final AbstractDatatype BYTE = Datatypes.of(Element.BYTE);

  private final Channel parent;

  /** On the complements of the parent's contexts, which no other receive matches. */
  private final Channel aside;

  /** The numbers of the calls in which this rank has read nothing. */
  private final Set<Integer> abandoned = ConcurrentHashMap.newKeySet();

  /** The ranks with which no call has been paired since one failed, here or there. */
  private final Set<Integer> unsettled = ConcurrentHashMap.newKeySet();

  private volatile int number;

  SubsetCalls(Channel parent) {
    this.parent = parent;
    Team team = parent.team;
    int[] contexts = IntStream.range(0, team.size()).map(rank -> ~team.contextAt(rank)).toArray();
    aside = new Channel(parent.session, parent.name, ~team.context(), parent.jobRanks(), contexts);
  }

  /** Numbers a call, whether or not the caller is a member. */
  synchronized void begin() {
    number++;
  }

  /** Sends an entry to each member, and stores each member's at its rank in {@code entries}. */
  void exchange(int[] members, int tag, byte[] entry, byte[] entries) {
    ByteBuffer message = ByteBuffer.allocate(MESSAGE_BYTES).put(entry).putInt(number);
    for (int rank : members) {
      aside.send(message.array(), 0, MESSAGE_BYTES, BYTE, rank, tag, false);
    }
    int failed = -1;
    int outOfStep = -1;
    for (int rank : members) {
      do {
        aside.recv(message.array(), 0, MESSAGE_BYTES, BYTE, rank, tag, false, ElementCount.FACTORY);
        if (message.get(FAILED) != 0) {
          unsettled.add(rank);
        }
      } while (isLeftOver(message));
      message.get(0, entries, rank * entry.length, entry.length);
      if (unsettled.contains(rank) && message.getInt(NUMBER) != number) {
        outOfStep = rank;
      } else if (message.get(FAILED) != 0) {
        failed = rank;
      } else {
        unsettled.remove(rank);
      }
    }
    if (outOfStep >= 0) {
      throw new MessagingException(
          ErrorClass.GROUP,
          "an earlier call on " + parent.name + " had a null or freed group, and rank "
              + outOfStep + " has made another number of these calls;"
              + " make each call on every rank, or use a clone of the communicator");
    }
    if (failed >= 0) {
      throw new MessagingException(
          ErrorClass.GROUP,
          "rank " + failed + " of " + parent.name
              + " passed a null or freed group; pass the same group on every rank");
    }
  }

  private boolean isLeftOver(ByteBuffer message) {
    int its = message.getInt(NUMBER);
    return its < number && (message.get(FAILED) != 0 || abandoned.contains(its));
  }

  /** Fails the current call on the members, whoever they are. */
  void abandon() {
    abandoned.add(number);
    ByteBuffer message = ByteBuffer.allocate(MESSAGE_BYTES);
    message.putInt(NUMBER, number).put(FAILED, (byte) 1);
    for (int rank = 0; rank < parent.team.size(); rank++) {
      unsettled.add(rank);
      if (rank != parent.team.rank()) {
        aside.send(message.array(), 0, MESSAGE_BYTES, BYTE, rank, 0, false);
      }
    }
  }

  void free() {
    aside.team.free();
  }
}
