package mpi;

/** A graph, as {@link Intracomm#createGraph} was given it. */
public final class GraphParms {
  private final int[] index;
  private final int[] edges;

  GraphParms(int[] index, int[] edges) {
    this.index = index;
    this.edges = edges;
  }

  /** Returns the number of nodes. */
  public int getIndexCount() {
    return index.length;
  }

  /**
   * Returns the number of edges of a node and of those before it.
   *
   * @param i the node
   */
  public int getIndex(int i) {
    return index[i];
  }

  /** Returns the number of edges. */
  public int getEdgeCount() {
    return edges.length;
  }

  /**
   * Returns the node at which an edge ends.
   *
   * @param i the edge's place, from 0
   */
  public int getEdge(int i) {
    return edges[i];
  }
}
