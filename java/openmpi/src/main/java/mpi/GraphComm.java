package mpi;

import sysvdev.comm.Communicator;
import sysvdev.comm.DistGraphTopology;
import sysvdev.comm.GraphTopology;
import sysvdev.comm.Topology;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** A communicator whose ranks form a graph, or a distributed graph. */
public final class GraphComm extends Intracomm {
  GraphComm(Communicator communicator, Comm parent) {
    super(communicator, parent);
  }

  @Override
  GraphComm wrap(Communicator made) {
    return new GraphComm(made, this);
  }

  @Override
  public GraphComm clone() {
    return (GraphComm) super.clone();
  }

  @Override
  public GraphComm dup() throws MPIException {
    return (GraphComm) super.dup();
  }

  @Override
  public GraphComm iDup() throws MPIException {
    return (GraphComm) super.iDup();
  }

  @Override
  public GraphComm dupWithInfo(Info info) throws MPIException {
    return (GraphComm) super.dupWithInfo(info);
  }

  private static <T extends Topology> T graph(Communicator on, Class<T> kind) {
    if (!kind.isInstance(on.topology())) {
      throw new MessagingException(
          ErrorClass.TOPOLOGY,
          kind == GraphTopology.class
              ? "the graph is distributed; call getDistGraphNeighbors"
              : "the graph is not distributed; call getNeighbors");
    }
    return kind.cast(on.topology());
  }

  /** Returns the whole graph, unless it is distributed. */
  public GraphParms getDims() throws MPIException {
    GraphTopology graph = local("getDims", on -> graph(on, GraphTopology.class));
    return new GraphParms(graph.index(), graph.edges());
  }

  /**
   * Returns a node's neighbours, unless the graph is distributed.
   *
   * @param rank the node
   */
  public int[] getNeighbors(int rank) throws MPIException {
    return local("getNeighbors", on ->
        graph(on, GraphTopology.class).neighbours(on.checkRank("rank", rank)));
  }

  /** Returns the caller's edges in a distributed graph. */
  public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
    return local("getDistGraphNeighbors", on -> {
      DistGraphTopology graph = graph(on, DistGraphTopology.class);
      return new DistGraphNeighbors(
          graph.sources(on.rank()), graph.sourceWeights(),
          graph.destinations(on.rank()), graph.destinationWeights());
    });
  }

  /**
   * Returns the rank that the caller would have in another graph, or {@link MPI#UNDEFINED}.
   *
   * @param index for each node, the number of its neighbours and of those of all nodes before it
   * @param edges the neighbours of all nodes, one node after another
   */
  public int map(int[] index, int[] edges) throws MPIException {
    return local("map", on -> Wildcards.result(GraphTopology.map(on, index, edges)));
  }
}
