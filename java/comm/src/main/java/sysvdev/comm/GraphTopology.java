package sysvdev.comm;

import java.util.Arrays;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** A graph whose nodes are ranks. */
public final class GraphTopology implements Topology {
  /** For each node, the number of neighbours of it and of all nodes before it. */
  private final int[] index;

  private final int[] edges;

  private GraphTopology(int[] index, int[] edges) {
    this.index = index.clone();
    this.edges = Arrays.copyOf(edges, index.length == 0 ? 0 : index[index.length - 1]);
  }

  /** Checks that a graph is well formed and fits the ranks of a communicator. */
  static GraphTopology of(Channel channel, int[] index, int[] edges) {
    if (index == null || edges == null) {
      throw new MessagingException(ErrorClass.ARG, "index or edges is null; pass both arrays");
    }
    if (index.length > channel.team.size()) {
      throw new MessagingException(
          ErrorClass.ARG,
          "the graph has " + index.length + " nodes, but " + channel.name + " has "
              + channel.team.size() + " ranks; pass a smaller graph, or start more ranks");
    }
    int edge = 0;
    for (int node = 0; node < index.length; node++) {
      if (index[node] < edge || index[node] > edges.length) {
        throw new MessagingException(
            ErrorClass.ARG,
            "index[" + node + "] is " + index[node] + "; pass running totals of the nodes'"
                + " neighbours, here from " + edge + " to " + edges.length);
      }
      for (; edge < index[node]; edge++) {
        if (edges[edge] < 0 || edges[edge] >= index.length) {
          throw new MessagingException(
              ErrorClass.ARG,
              "edges[" + edge + "] is " + edges[edge] + "; pass nodes from 0 to "
                  + (index.length - 1));
        }
      }
    }
    return new GraphTopology(index, edges);
  }

  /** Returns the rank that the caller would have in such a graph, or UNDEFINED. */
  public static int map(Communicator communicator, int[] index, int[] edges) {
    return communicator.rankAmong(of(communicator, index, edges).size());
  }

  @Override
  public int size() {
    return index.length;
  }

  @Override
  public int digest() {
    return 31 * Arrays.hashCode(index) + Arrays.hashCode(edges);
  }

  public int[] index() {
    return index.clone();
  }

  public int[] edges() {
    return edges.clone();
  }

  @Override
  public int[] sources(int rank) {
    return neighbours(rank);
  }

  /** Returns the neighbours of a rank of the graph. */
  public int[] neighbours(int rank) {
    return Arrays.copyOfRange(edges, rank == 0 ? 0 : index[rank - 1], index[rank]);
  }
}
