package mpi;

/** A graph of ranks. */
public class GraphParms {
  /** For each node, the number of neighbours of it and of all nodes before it. */
  public int[] index;

  /** The neighbours of node 0, then those of node 1, and so on. */
  public int[] edges;

  /** Creates a value with both fields null. */
  public GraphParms() {}
}
