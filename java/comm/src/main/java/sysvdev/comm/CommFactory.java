package sysvdev.comm;

import java.util.Arrays;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/**
 * Makes communicators from a parent that is {@link Communicator#usable}. Unless a method says
 * otherwise, all ranks of the parent call it, and a rank that is left out gets null. {@code call}
 * is the API's name for the method, by which reports name the communicator.
 */
public final class CommFactory {
  private CommFactory() {}

  /** Makes a communicator with the same ranks, topology and attributes. */
  public static Communicator duplicate(Communicator parent, String call) {
    Communicator copy = parent.collective(call, () -> parent.duplicate(call));
    parent.attributes().copyTo(copy.attributes());
    return copy;
  }

  /** Makes a communicator for each colour but UNDEFINED, ordered by key and then by rank. */
  public static Communicator split(Communicator parent, String call, int colour, int key) {
    return split(parent, call, colour, key, Counts.UNDEFINED);
  }

  /** Does the same for an API whose UNDEFINED is another negative number. */
  public static Communicator split(
      Communicator parent, String call, int colour, int key, int undefined) {
    return parent.collective(call, () -> split(parent, null, call, colour, key, undefined));
  }

  /** Makes a communicator of the ranks on each host, ordered by key and then by rank. */
  public static Communicator splitByHost(Communicator parent, String call, int key) {
    int firstOnHost = 0;
    while (!parent.endpoint.isOnThisHost(firstOnHost)) {
      firstOnHost++;
    }
    return split(parent, call, firstOnHost, key);
  }

  private static Communicator split(
      Communicator parent, Topology topology, String call, int colour, int key, int undefined) {
    ContextExchange exchange = new ContextExchange(parent, colour, key);
    int[] wrong =
        exchange.ranks(rank -> exchange.first(rank) < 0 && exchange.first(rank) != undefined);
    if (wrong.length > 0) {
      throw new MessagingException(
          ErrorClass.ARG,
          "rank " + wrong[0] + " passed the colour " + exchange.first(wrong[0])
              + "; pass 0 or more, or MPI.UNDEFINED");
    }
    if (colour == undefined) {
      return null;
    }
    int[] members = exchange.sortBySecond(exchange.ranks(rank -> exchange.first(rank) == colour));
    return exchange.open(parent, topology, call, members);
  }

  /** Makes a communicator of the given ranks of the job. The other ranks need not call. */
  public static Communicator subset(Communicator parent, String call, int[] jobRanks) {
    return subset(parent, call, jobRanks, 0);
  }

  /** Does the same, apart from the calls with other tags that other threads are making. */
  public static Communicator subset(Communicator parent, String call, int[] jobRanks, int tag) {
    parent.isDestination(Channel.PROC_NULL, tag);
    int[] members = Arrays.stream(jobRanks).map(parent.team::rankOf).toArray();
    int outsider = Groups.indexOf(members, -1);
    int[] insiders = Arrays.stream(members).filter(rank -> rank >= 0).toArray();
    parent.subsets().begin();
    boolean isMember = Groups.indexOf(members, parent.team.rank()) >= 0;
    // Even with a bad group, so that the other members do not take a later call for this one.
    ContextExchange exchange =
        isMember ? new ContextExchange(parent, insiders, Arrays.hashCode(members), tag) : null;
    if (outsider >= 0) {
      throw new MessagingException(
          ErrorClass.GROUP,
          "member " + outsider + " of the group is not in " + parent.name
              + "; pass a subset of the communicator's group");
    }
    if (!isMember) {
      return null;
    }
    exchange.checkAgreement(members, "group");
    return exchange.open(parent, null, call, members);
  }

  /** Call this in place of {@link #subset} if the group is invalid, so that the members throw. */
  public static void failSubset(Communicator parent) {
    parent.subsets().begin();
    parent.subsets().abandon();
  }

  /** Makes a grid of the first ranks. */
  public static Communicator cart(Communicator parent, String call, int[] dims, boolean[] periods) {
    return parent.collective(
        call, () -> withTopology(parent, call, CartTopology.of(parent, dims, periods)));
  }

  /** Makes a graph of the first ranks. */
  public static Communicator graph(Communicator parent, String call, int[] index, int[] edges) {
    return parent.collective(
        call, () -> withTopology(parent, call, GraphTopology.of(parent, index, edges)));
  }

  /** Makes a graph of all ranks from any edges that each names. The weights may be null. */
  public static Communicator distGraph(
      Communicator parent, String call,
      int[] sources, int[] degrees, int[] destinations, int[] weights) {
    return parent.collective(call, () -> withTopology(
        parent, call, DistGraphTopology.exchange(parent, sources, degrees, destinations, weights)));
  }

  /** Makes a graph of all ranks from the edges at each. The weights may be null. */
  public static Communicator distGraphAdjacent(
      Communicator parent, String call,
      int[] sources, int[] sourceWeights, int[] destinations, int[] weights) {
    return parent.collective(call, () -> withTopology(
        parent, call,
        DistGraphTopology.adjacent(parent, sources, sourceWeights, destinations, weights)));
  }

  private static Communicator withTopology(Communicator parent, String call, Topology topology) {
    int size = topology.size();
    ContextExchange exchange = new ContextExchange(parent, topology.digest(), size);
    exchange.checkAgreement("topology");
    return parent.rank() < size
        ? exchange.open(parent, topology, call, exchange.ranks(rank -> rank < size))
        : null;
  }

  /** Splits a communicator with a {@link CartTopology} into grids of the dimensions that remain. */
  public static Communicator subgrid(Communicator parent, String call, boolean[] remain) {
    return parent.collective(call, () -> splitGrid(parent, call, remain));
  }

  private static Communicator splitGrid(Communicator parent, String call, boolean[] remain) {
    CartTopology grid = (CartTopology) parent.topology();
    int[] kept = grid.kept(remain);
    new ContextExchange(parent, Arrays.hashCode(kept), kept.length).checkAgreement("remainDims");
    return split(
        parent, grid.sub(kept), call, grid.corner(parent.rank(), kept), 0, Counts.UNDEFINED);
  }

  /**
   * Joins two groups that have no rank in common. All ranks of both call it.
   *
   * @param local the caller's group
   * @param call the API's name for this method
   * @param leader the rank of its leader
   * @param peer a communicator that holds both leaders; only they check and use it
   * @param remoteLeader the other leader's rank in {@code peer}
   * @param tag a tag that the leaders may use on {@code peer}
   */
  public static Communicator connect(
      Communicator local, String call, int leader, Communicator peer, int remoteLeader, int tag) {
    return local.collective(
        call, () -> Intercommunicator.connect(local, call, leader, peer, remoteLeader, tag));
  }

  /** Unites the groups that {@link #connect} has joined; the one that passes true comes last. */
  public static Communicator merge(Communicator parent, String call, boolean high) {
    return parent.collective(call, () -> ((Intercommunicator) parent).merge(call, high));
  }
}
