package mpi;

import sysvdev.comm.Communicator;
import sysvdev.comm.GraphTopology;

/** A communicator whose ranks are the nodes of a graph. */
public class Graphcomm extends Intracomm {
  Graphcomm(Communicator communicator) {
    super(communicator);
  }

  @Override
  Comm wrap(Communicator copy) {
    return new Graphcomm(copy);
  }

  private static GraphTopology graph(Communicator on) {
    return (GraphTopology) on.topology();
  }

  /** Returns the graph. */
  public GraphParms Get() throws MPIException {
    GraphTopology graph = graph(queryable("Get"));
    GraphParms parms = new GraphParms();
    parms.index = graph.index();
    parms.edges = graph.edges();
    return parms;
  }

  /**
   * Returns a rank's neighbours.
   *
   * @param rank a rank of this communicator
   */
  public int[] Neighbours(int rank) throws MPIException {
    return local("Neighbours", on -> graph(on).neighbours(on.checkRank("rank", rank)));
  }

  /**
   * Returns the rank that the caller would have in such a graph, or {@link MPI#UNDEFINED}.
   *
   * @param index for each node, the number of neighbours of it and of all nodes before it
   * @param edges the neighbours of node 0, then those of node 1, and so on
   */
  public int Map(int[] index, int[] edges) throws MPIException {
    return local("Map", on -> GraphTopology.map(on, index, edges));
  }
}
