package mpi;

import java.util.Arrays;
import java.util.stream.IntStream;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Team;

/** A communicator between two groups. Sources and destinations are ranks of the remote group. */
public class Intercomm extends Comm {
  /** What leaders exchange about each member: its job rank, and its two contexts. */
  private static final int JOB_RANK = 0;

  private static final int CONTEXT = 1;
  private static final int UNION_CONTEXT = 2;
  private static final int ENTRY = 3;

  private final int[] local;

  /** Both groups, in the same order on every rank, for {@link #clone} and {@link #Merge}. */
  private final Channel union;

  private Intercomm(Comm parent, int[] local, Channel remote, Channel union) {
    this.local = local;
    this.union = union;
    bind(remote, parent);
  }

  static Intercomm connect(Comm peer, Comm localComm, int leader, int remoteLeader, int tag) {
    if (localComm instanceof Intercomm) {
      throw new MessagingException("the local communicator is an Intercomm; pass an Intracomm");
    }
    Channel home = localComm.channel();
    Founding founding;
    try {
      home.checkRank("local leader", leader);
      founding = new Founding(home, home.endpoint.newContext(), 0);
    } catch (RuntimeException | Error e) {
      home.team.giveUp("Create_intercomm", e);
      if (home.team.rank() == leader) {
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
            .flatMap(i -> IntStream.of(local[i], founding.context(i), founding.first(i)))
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
    String name = Founding.name("Create_intercomm", home);
    return new Intercomm(
        localComm,
        local,
        new Channel(home.session, name, founding.context(self), remote, column(theirs, CONTEXT)),
        new Channel(
            home.session, name, founding.first(self),
            column(both, JOB_RANK), column(both, UNION_CONTEXT)));
  }

  /** An empty list of entries tells the remote leader that this group has failed. */
  private static void tellFailure(Comm peer, int remoteLeader, int tag, Throwable why) {
    try {
      int[] theirs = new int[ENTRY * peer.channel().endpoint.size()];
      peer.channel().sendrecv(
          null, 0, 0, MPI.INT, remoteLeader, tag,
          theirs, 0, theirs.length, MPI.INT, remoteLeader, tag);
    } catch (MessagingException e) {
      why.addSuppressed(e);
    }
  }

  /** The leaders swap their groups' entries, and each tells its own group, even of a failure. */
  private static int[] meet(
      Comm peer, Channel home, int[] ours, int leader, int remoteLeader, int tag) {
    int room = ENTRY * home.endpoint.size();
    int[] news = new int[1 + room];
    MessagingException failure = null;
    if (home.team.rank() == leader) {
      try {
        Channel bridge = peer.channel();
        bridge.checkRank("remote leader", remoteLeader);
        Status status =
            bridge.sendrecv(
                ours, 0, ours.length, MPI.INT, remoteLeader, tag,
                news, 1, room, MPI.INT, remoteLeader, tag);
        checkEntries(Arrays.copyOfRange(news, 1, 1 + status.count), home, tag);
        news[0] = status.count;
      } catch (MessagingException e) {
        failure = e;
      }
    }
    home.team.bcast(news, 0, news.length, MPI.INT.layout, leader);
    if (news[0] == 0) {
      throw failure != null
          ? failure
          : new MessagingException("the local leader, rank " + leader + ", failed; see its error");
    }
    return Arrays.copyOfRange(news, 1, 1 + news[0]);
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

  @Override
  Team everyone() {
    return union.team;
  }

  @Override
  int[] localRanks() {
    return local;
  }

  @Override
  public int Size() throws MPIException {
    channelEvenIfClosed("Size");
    return local.length;
  }

  @Override
  public int Rank() throws MPIException {
    return Group.indexOf(local, channelEvenIfClosed("Rank").endpoint.rank());
  }

  /** Returns the number of ranks in the remote group. */
  public int Remote_size() throws MPIException {
    return channelEvenIfClosed("Remote_size").team.size();
  }

  /** Returns the remote group. */
  public Group Remote_group() throws MPIException {
    Channel remote = channelEvenIfClosed("Remote_group");
    return new Group(remote.jobRanks(), remote.endpoint.rank());
  }

  /** Unites both groups; the one that passes true comes last. All ranks of both call it. */
  public Intracomm Merge(boolean high) throws MPIException {
    return collective(begin("Merge"), "Merge", () -> merge(high));
  }

  private Intracomm merge(boolean high) {
    Founding founding = new Founding(union, high ? 1 : 0, 0);
    for (int[] side : new int[][] {local, channel().jobRanks()}) {
      if (Arrays.stream(inUnion(side)).map(founding::first).distinct().count() > 1) {
        throw new MessagingException(
            "ranks of one group passed both true and false; pass one value in each group");
      }
    }
    int[] members =
        concat(
            founding.ranks(rank -> founding.first(rank) == 0),
            founding.ranks(rank -> founding.first(rank) != 0));
    Intracomm merged = new Intracomm();
    merged.bind(founding.open("Merge", members), this);
    return merged;
  }

  @Override
  Comm duplicate() {
    Channel remote = new Founding(union, 0, 0).open("clone", inUnion(channel().jobRanks()));
    Channel both = new Founding(union, 0, 0).open("clone", inUnion(union.jobRanks()));
    return new Intercomm(this, local, remote, both);
  }

  @Override
  void release() {
    super.release();
    union.team.free();
  }
}
