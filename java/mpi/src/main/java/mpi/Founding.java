package mpi;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import sysvdev.engine.Collective;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Team;

/**
 * The making of a communicator. Each rank of the parent picks the context on which it will receive,
 * and tells all the others that and two words of the call's choice.
 */
final class Founding {
  private static final int CARD_BYTES = 3 * Integer.BYTES;
  private static final String OF = " of ";

  private final Channel parent;
  private final ByteBuffer cards;

  /** Exchanges cards among all ranks of the parent. */
  Founding(Channel parent, int first, int second) {
    this(parent);
    // As PACKED, the cards cannot pass for a program's own Allgather of numbers.
    parent.team.run(
        Collective.ALLGATHER, 0, null,
        card(first, second), 0, CARD_BYTES, Channel.PACKED,
        cards.array(), 0, CARD_BYTES, Channel.PACKED);
  }

  private Founding(Channel parent) {
    this.parent = parent;
    cards = ByteBuffer.allocate(CARD_BYTES * parent.team.size());
  }

  private byte[] card(int first, int second) {
    int context = parent.endpoint.newContext();
    return ByteBuffer.allocate(CARD_BYTES).putInt(context).putInt(first).putInt(second).array();
  }

  /**
   * Exchanges cards among the members alone, since under MPJ Express the other ranks need not call
   * Create. They go on the complements of the parent's contexts, which no receive can match.
   */
  private void exchangeAmong(int[] members, int digest) {
    Team team = parent.team;
    int[] contexts = IntStream.range(0, team.size()).map(rank -> ~team.contextAt(rank)).toArray();
    Channel aside =
        new Channel(parent.session, parent.name, ~team.context(), parent.jobRanks(), contexts);
    try {
      byte[] own = card(digest, members.length);
      for (int rank : members) {
        aside.send(own, 0, CARD_BYTES, MPI.BYTE, rank, 0, false);
      }
      for (int rank : members) {
        aside.recv(cards.array(), rank * CARD_BYTES, CARD_BYTES, MPI.BYTE, rank, 0, false);
      }
    } finally {
      aside.team.free();
    }
  }

  int context(int rank) {
    return cards.getInt(rank * CARD_BYTES);
  }

  int first(int rank) {
    return cards.getInt(rank * CARD_BYTES + Integer.BYTES);
  }

  int second(int rank) {
    return cards.getInt(rank * CARD_BYTES + 2 * Integer.BYTES);
  }

  /** Returns the parent's ranks that pass a test, in order. */
  int[] ranks(IntPredicate test) {
    return IntStream.range(0, parent.team.size()).filter(test).toArray();
  }

  /** Opens a channel to some of the parent's ranks. */
  Channel open(String call, int[] members) {
    int[] ranks = new int[members.length];
    int[] contexts = new int[members.length];
    for (int i = 0; i < members.length; i++) {
      ranks[i] = parent.team.jobRank(members[i]);
      contexts[i] = context(members[i]);
    }
    int own = context(parent.team.rank());
    return new Channel(parent.session, name(call, parent), own, ranks, contexts);
  }

  /** Names the last call and the first ancestor, so that a name stays short at any depth. */
  static String name(String call, Channel parent) {
    int last = parent.name.lastIndexOf(OF);
    return call + OF + (last < 0 ? "" : "a descendant") + parent.name.substring(Math.max(0, last));
  }

  private <T extends Comm> T bind(T child, Comm from, String call, int[] members) {
    child.bind(open(call, members), from);
    return child;
  }

  static <T extends Comm> T duplicate(Comm from, T child) {
    Founding founding = new Founding(from.channel(), 0, 0);
    return founding.bind(child, from, "clone", founding.ranks(rank -> true));
  }

  /** Returns null for an undefined colour. */
  static <T extends Comm> T split(Comm from, T child, String call, int colour, int key) {
    Founding founding = new Founding(from.channel(), colour, key);
    int[] wrong = founding.ranks(rank -> founding.first(rank) < Status.UNDEFINED);
    if (wrong.length > 0) {
      throw new MessagingException(
          "rank " + wrong[0] + " passed the colour " + founding.first(wrong[0])
              + "; pass 0 or more, or MPI.UNDEFINED");
    }
    if (colour == Status.UNDEFINED) {
      return null;
    }
    // The sort is stable, so equal keys stay in rank order.
    int[] members =
        Arrays.stream(founding.ranks(rank -> founding.first(rank) == colour))
            .boxed()
            .sorted(Comparator.comparingInt(founding::second))
            .mapToInt(Integer::intValue)
            .toArray();
    return founding.bind(child, from, call, members);
  }

  /** Returns null if the caller is not among the given ranks of the job. */
  static Intracomm subset(Comm from, int[] jobRanks) {
    Channel parent = from.channel();
    int[] members = Arrays.stream(jobRanks).map(parent.team::rankOf).toArray();
    int outsider = Group.indexOf(members, -1);
    int[] insiders = Arrays.stream(members).filter(rank -> rank >= 0).toArray();
    Founding founding = new Founding(parent);
    boolean isMember = Group.indexOf(members, parent.team.rank()) >= 0;
    // Even with a bad group, so that the other members do not take a later call for this one.
    if (isMember) {
      founding.exchangeAmong(insiders, Arrays.hashCode(members));
    }
    if (outsider >= 0) {
      throw new MessagingException(
          "member " + outsider + " of the group is not in " + parent.name
              + "; pass a subset of the communicator's group");
    }
    if (!isMember) {
      return null;
    }
    founding.checkAgreement(members, "group");
    return founding.bind(new Intracomm(), from, "Create", members);
  }

  /** Gives a topology to the first ranks, and returns null at the others. */
  static <T extends Comm> T topology(Comm from, T child, String call, int size, int digest) {
    Founding founding = new Founding(from.channel(), digest, size);
    founding.checkAgreement("topology");
    return from.channel().team.rank() < size
        ? founding.bind(child, from, call, founding.ranks(rank -> rank < size))
        : null;
  }

  /** Throws unless all ranks told the same words. */
  void checkAgreement(String what) {
    checkAgreement(ranks(rank -> true), what);
  }

  private void checkAgreement(int[] members, String what) {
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
