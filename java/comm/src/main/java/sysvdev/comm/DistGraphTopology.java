package sysvdev.comm;

import java.util.Arrays;
import java.util.stream.IntStream;
import sysvdev.engine.Collective;
import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Region;

/** The caller's edges in a graph that no rank holds whole. Weights are null if it has none. */
public final class DistGraphTopology implements Topology {
  private static final Layout INTS = Layout.of(Element.INT);

  /** An edge travels as its source, its destination, its weight, and 1 if it is for the source. */
  private static final int EDGE_INTS = 4;

  private final int size;
  private final int[] sources;
  private final int[] sourceWeights;
  private final int[] destinations;
  private final int[] destinationWeights;

  private DistGraphTopology(
      int size, int[] sources, int[] sourceWeights, int[] destinations, int[] destinationWeights) {
    this.size = size;
    this.sources = sources;
    this.sourceWeights = sourceWeights;
    this.destinations = destinations;
    this.destinationWeights = destinationWeights;
  }

  /** Checks the edges that end or start at the caller. */
  static DistGraphTopology adjacent(
      Channel on, int[] sources, int[] sourceWeights, int[] destinations, int[] weights) {
    if ((sourceWeights == null) != (weights == null)) {
      throw new MessagingException(
          ErrorClass.ARG, "one array of weights is null; pass both, or call without weights");
    }
    return new DistGraphTopology(
        on.team.size(),
        ranks(on, "source", sources), weights(sourceWeights, sources.length),
        ranks(on, "destination", destinations), weights(weights, destinations.length));
  }

  /** Sends each of the caller's edges to both its ends, within a collective call. */
  static DistGraphTopology exchange(
      Channel on, int[] sources, int[] degrees, int[] destinations, int[] weights) {
    int[] from = ranks(on, "source", sources);
    int[] to = ranks(on, "destination", destinations);
    long total = entries("degrees", degrees, from.length).asLongStream().sum();
    entries("destinations", to, (int) Math.min(total, Integer.MAX_VALUE));
    int[] checked = weights(weights, (int) total);
    IntStream.Builder[] byRank = new IntStream.Builder[on.team.size()];
    Arrays.setAll(byRank, rank -> IntStream.builder());
    for (int i = 0, edge = 0; i < from.length; i++) {
      for (int end = edge + degrees[i]; edge < end; edge++) {
        int weight = checked == null ? 0 : checked[edge];
        byRank[from[i]].add(from[i]).add(to[edge]).add(weight).add(1);
        byRank[to[edge]].add(from[i]).add(to[edge]).add(weight).add(0);
      }
    }
    int[] edges =
        alltoall(on, Arrays.stream(byRank).map(it -> it.build().toArray()).toArray(int[][]::new));
    return new DistGraphTopology(
        byRank.length,
        field(edges, 0, 0), checked == null ? null : field(edges, 2, 0),
        field(edges, 1, 1), checked == null ? null : field(edges, 2, 1));
  }

  private static int[] alltoall(Channel on, int[][] byRank) {
    int[] sent = Arrays.stream(byRank).mapToInt(block -> block.length).toArray();
    int[] received = new int[sent.length];
    on.team.run(Collective.ALLTOALL, 0, null, sent, 0, 1, INTS, received, 0, 1, INTS);
    int[] out = Arrays.stream(byRank).flatMapToInt(Arrays::stream).toArray();
    int[] in = new int[Arrays.stream(received).sum()];
    on.team.run(Collective.ALLTOALL, 0, null, adjacent(out, sent), adjacent(in, received));
    return in;
  }

  private static Region adjacent(int[] buffer, int[] counts) {
    return Blocks.adjacent(buffer, 0, counts, Datatypes.of(Element.INT), counts.length).region();
  }

  private static int[] field(int[] edges, int field, int outgoing) {
    return IntStream.range(0, edges.length / EDGE_INTS)
        .filter(edge -> edges[(edge + 1) * EDGE_INTS - 1] == outgoing)
        .map(edge -> edges[edge * EDGE_INTS + field])
        .toArray();
  }

  private static int[] ranks(Channel on, String role, int[] ranks) {
    entries(role + "s", ranks, 0);
    return Arrays.stream(ranks).map(rank -> on.checkRank(role, rank)).toArray();
  }

  private static int[] weights(int[] weights, int edges) {
    return weights == null ? null : entries("weights", weights, edges).toArray();
  }

  /** Checks that an array has so many entries, and that none of those is negative. */
  private static IntStream entries(String name, int[] array, int length) {
    if (array == null || array.length < length
        || Arrays.stream(array, 0, length).anyMatch(entry -> entry < 0)) {
      throw new MessagingException(
          ErrorClass.ARG,
          "the array of " + name + " is " + Arrays.toString(array) + "; pass " + length
              + " or more entries, none of them negative");
    }
    return Arrays.stream(array, 0, length);
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public int digest() {
    return sourceWeights == null ? 0 : 1;
  }

  /** The rank must be the caller's. */
  @Override
  public int[] sources(int rank) {
    return sources.clone();
  }

  @Override
  public int[] destinations(int rank) {
    return destinations.clone();
  }

  public int[] sourceWeights() {
    return sourceWeights == null ? null : sourceWeights.clone();
  }

  public int[] destinationWeights() {
    return destinationWeights == null ? null : destinationWeights.clone();
  }
}
