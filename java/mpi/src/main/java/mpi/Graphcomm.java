package mpi;

import java.util.Arrays;
import sysvdev.engine.MessagingException;

/** A communicator whose ranks are the nodes of a graph. */
public class Graphcomm extends Intracomm {
  private final int[] index;
  private final int[] edges;

  private Graphcomm(int[] index, int[] edges) {
    this.index = index.clone();
    this.edges = Arrays.copyOf(edges, index.length == 0 ? 0 : index[index.length - 1]);
  }

  static Graphcomm create(Comm parent, int[] index, int[] edges) {
    int size = size(parent.channel(), index, edges);
    Graphcomm graph = new Graphcomm(index, edges);
    int digest = 31 * Arrays.hashCode(graph.index) + Arrays.hashCode(graph.edges);
    return Founding.topology(parent, graph, "Create_graph", size, digest);
  }

  /** Checks a graph, and returns its number of nodes. */
  private static int size(Channel channel, int[] index, int[] edges) {
    if (index == null || edges == null) {
      throw new MessagingException("index or edges is null; pass both arrays");
    }
    if (index.length > channel.team.size()) {
      throw new MessagingException(
          "the graph has " + index.length + " nodes, but " + channel.name + " has "
              + channel.team.size() + " ranks; pass a smaller graph, or start more ranks");
    }
    int edge = 0;
    for (int node = 0; node < index.length; node++) {
      if (index[node] < edge || index[node] > edges.length) {
        throw new MessagingException(
            "index[" + node + "] is " + index[node] + "; pass running totals of the nodes'"
                + " neighbours, here from " + edge + " to " + edges.length);
      }
      for (; edge < index[node]; edge++) {
        if (edges[edge] < 0 || edges[edge] >= index.length) {
          throw new MessagingException(
              "edges[" + edge + "] is " + edges[edge] + "; pass nodes from 0 to "
                  + (index.length - 1));
        }
      }
    }
    return index.length;
  }

  @Override
  Comm duplicate() {
    return Founding.duplicate(this, new Graphcomm(index, edges));
  }

  /** Returns the graph. */
  public GraphParms Get() throws MPIException {
    channelEvenIfClosed("Get");
    GraphParms graph = new GraphParms();
    graph.index = index.clone();
    graph.edges = edges.clone();
    return graph;
  }

  /** Returns a rank's neighbours. */
  public int[] Neighbours(int rank) throws MPIException {
    local("Neighbours", () -> bound().checkRank("rank", rank));
    return Arrays.copyOfRange(edges, rank == 0 ? 0 : index[rank - 1], index[rank]);
  }

  /** Returns the rank that the caller would have in such a graph, or {@link MPI#UNDEFINED}. */
  public int Map(int[] index, int[] edges) throws MPIException {
    return local("Map", () -> rankAmong(size(bound(), index, edges)));
  }
}
