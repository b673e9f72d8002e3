package sysvdev.comm;

import java.util.Arrays;
import java.util.stream.IntStream;
import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** A communicator between two groups. Sources and destinations are ranks of the remote group. */
final class Intercommunicator extends Communicator {
  private static final AbstractDatatype INT = Datatypes.of(Element.INT);

  /** What leaders exchange about each member: its job rank, and its two contexts. */
  private static final int JOB_RANK = 0;

  private static final int CONTEXT = 1;
  private static final int UNION_CONTEXT = 2;
  private static final int ENTRY = 3;

  private final int[] local;

  /** Both groups, in the same order on every rank, for collective calls. */
  private final Channel union;

  private Intercommunicator(
      Communicator parent, int[] local, Channel union, int context, int[] remote, int[] contexts) {
    super(parent.session, parent, null, union.name, context, remote, contexts);
    this.local = local;
    this.union = union;
  }

  static Communicator connect(
      Communicator home, String call, int leader, Communicator peer, int remoteLeader, int tag) {
    if (home instanceof Intercommunicator) {
      throw new MessagingException("the local communicator is an Intercomm; pass an Intracomm");
    }
    ContextExchange exchange;
    int teller = leader;
    try {
      exchange = new ContextExchange(home, home.endpoint.newContext(), leader);
      teller = teller(exchange, home);
      checkLeaders(exchange, home, leader);
    } catch (RuntimeException | Error e) {
      home.team.giveUp(call, e);
      if (home.team.rank() == teller) {
        tellFailure(peer, remoteLeader, tag, e);
      }
      throw e;
    } finally {
      // The broadcast that follows is another collective, and so needs a number of its own.
      home.team.begin();
    }
    int[] local = home.jobRanks();
    int[] ours =
        IntStream.range(0, local.length)
            .flatMap(i -> IntStream.of(local[i], exchange.context(i), exchange.first(i)))
            .toArray();
    int[] theirs = meet(peer, home, ours, leader, remoteLeader, tag);
    int[] remote = column(theirs, JOB_RANK);
    for (int rank : remote) {
      if (home.team.rankOf(rank) >= 0) {
        throw new MessagingException(
            "rank " + rank + " of COMM_WORLD is in both groups; pass groups that do not overlap");
      }
    }
    int[] both = local[0] < remote[0] ? concat(ours, theirs) : concat(theirs, ours);
    int self = home.team.rank();
    String name = ContextExchange.name(call, home);
    Channel union =
        new Channel(
            home.session, name, exchange.first(self),
            column(both, JOB_RANK), column(both, UNION_CONTEXT));
    return new Intercommunicator(
        home, local, union, exchange.context(self), remote, column(theirs, CONTEXT));
  }

  /** Chooses who reports a failure to the remote group: the first valid leader, or else rank 0. */
  private static int teller(ContextExchange exchange, Channel home) {
    int[] valid = exchange.ranks(rank -> isRank(exchange.second(rank), home));
    return valid.length == 0 ? 0 : exchange.second(valid[0]);
  }

  private static void checkLeaders(ContextExchange exchange, Channel home, int leader) {
    home.checkRank("local leader", leader);
    int[] others = exchange.ranks(rank -> exchange.second(rank) != leader);
    if (others.length > 0) {
      throw new MessagingException(
          "rank " + others[0] + " of " + home.name + " passed the local leader "
              + exchange.second(others[0]) + ", but this rank " + leader
              + "; pass the same one on every rank");
    }
  }

  private static boolean isRank(int rank, Channel home) {
    return rank >= 0 && rank < home.team.size();
  }

  /**
   * Sends the remote leader an empty list of entries, which means failure, and discards its list.
   * This does not wait, since the remote leader may expect another rank than the teller.
   */
  private static void tellFailure(Communicator peer, int remoteLeader, int tag, Throwable why) {
    try {
      usable(peer).checkRank("remote leader", remoteLeader);
      peer.send(null, 0, 0, INT, remoteLeader, tag, false);
      int[] theirs = new int[ENTRY * peer.endpoint.size()];
      int sender = peer.sender(remoteLeader, tag);
      long ticket =
          peer.endpoint.irecv(theirs, 0, theirs.length, INT.layout, sender, tag, peer.context);
      peer.endpoint.free(ticket, theirs, 0, theirs.length, INT.layout);
    } catch (MessagingException e) {
      why.addSuppressed(e);
    }
  }

  /** The leaders swap their groups' entries, and each tells its own group, even of a failure. */
  private static int[] meet(
      Communicator peer, Channel home, int[] ours, int leader, int remoteLeader, int tag) {
    int room = ENTRY * home.endpoint.size();
    int[] reply = new int[1 + room];
    MessagingException failure = null;
    if (home.team.rank() == leader) {
      try {
        Channel bridge = usable(peer);
        bridge.checkRank("remote leader", remoteLeader);
        int count =
            bridge.sendrecv(
                ours, 0, ours.length, INT, remoteLeader, tag,
                reply, 1, room, INT, remoteLeader, tag, ElementCount.FACTORY);
        checkEntries(Arrays.copyOfRange(reply, 1, 1 + count), home, tag);
        reply[0] = count;
      } catch (MessagingException e) {
        failure = e;
      }
    }
    home.team.bcast(reply, 0, reply.length, INT.layout, leader);
    if (reply[0] == 0) {
      throw failure != null
          ? failure
          : new MessagingException("the local leader, rank " + leader + ", failed; see its error");
    }
    return Arrays.copyOfRange(reply, 1, 1 + reply[0]);
  }

  private static void checkEntries(int[] entries, Channel home, int tag) {
    if (entries.length == 0) {
      throw new MessagingException("the call has failed in the remote group; see its error");
    }
    if (entries.length % ENTRY != 0
        || Arrays.stream(column(entries, JOB_RANK))
            .anyMatch(rank -> rank < 0 || rank >= home.endpoint.size())) {
      throw new MessagingException(
          "another message with tag " + tag + " came from the remote leader; pass an unused tag");
    }
  }

  private static int[] column(int[] entries, int field) {
    return IntStream.range(0, entries.length / ENTRY)
        .map(i -> entries[i * ENTRY + field])
        .toArray();
  }

  private static int[] concat(int[] first, int[] second) {
    return IntStream.concat(Arrays.stream(first), Arrays.stream(second)).toArray();
  }

  private int[] inUnion(int[] jobRanks) {
    return Arrays.stream(jobRanks).map(union.team::rankOf).toArray();
  }

  /** Prepares a collective between the groups, and returns the rank of its root in the union. */
  int rootInUnion(boolean hasRoot, int root) {
    if (!union.team.hasPeers()) {
      int[] remote = inUnion(jobRanks());
      union.team.setPeers(remote, remote, false);
    }
    if (!hasRoot || root == PROC_NULL) {
      return root;
    }
    if (root == Collectives.ROOT) {
      return union.team.rank();
    }
    if (root < 0 || root >= team.size()) {
      throw new MessagingException(
          ErrorClass.ROOT,
          "the root is " + root + ", but the remote group has " + team.size() + " ranks; pass"
              + " MPI.ROOT at the root, MPI.PROC_NULL in the rest of its group, and its rank in"
              + " the other group");
    }
    return union.team.rankOf(team.jobRank(root));
  }

  @Override
  Channel everyone() {
    return union;
  }

  @Override
  public int[] localRanks() {
    return local;
  }

  @Override
  public int size() {
    return local.length;
  }

  @Override
  public int rank() {
    return Groups.indexOf(local, jobRank());
  }

  Communicator merge(String call, boolean high) {
    ContextExchange exchange = new ContextExchange(union, high ? 1 : 0, 0);
    for (int[] side : new int[][] {local, jobRanks()}) {
      if (Arrays.stream(inUnion(side)).map(exchange::first).distinct().count() > 1) {
        throw new MessagingException(
            "ranks of one group passed both true and false; pass one value in each group");
      }
    }
    int[] members =
        concat(
            exchange.ranks(rank -> exchange.first(rank) == 0),
            exchange.ranks(rank -> exchange.first(rank) != 0));
    return exchange.open(this, null, call, members);
  }

  @Override
  Communicator duplicate(String call) {
    ContextExchange forRemote = new ContextExchange(union, 0, 0);
    ContextExchange forUnion = new ContextExchange(union, 0, 0);
    int[] both = union.jobRanks();
    Channel newUnion =
        new Channel(
            session, ContextExchange.name(call, union), forUnion.ownContext(),
            both, forUnion.contexts(inUnion(both)));
    int[] remote = jobRanks();
    return new Intercommunicator(
        this, local, newUnion, forRemote.ownContext(), remote, forRemote.contexts(inUnion(remote)));
  }

  @Override
  Communicator blankCopy(String call) {
    int[] both = union.jobRanks();
    Channel newUnion =
        new Channel(
            session, ContextExchange.name(call, union), endpoint.newContext(),
            both, new int[both.length]);
    return new Intercommunicator(
        this, local, newUnion, endpoint.newContext(), jobRanks(), new int[team.size()]);
  }

  @Override
  public void free() {
    super.free();
    union.team.free();
  }
}
