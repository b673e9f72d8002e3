package mpi;

import sysvdev.comm.CommFactory;
import sysvdev.comm.Communicator;

/** A communicator between two groups. Sources and destinations are ranks of the remote group. */
public class Intercomm extends Comm {
  Intercomm(Communicator communicator) {
    super(communicator);
  }

  @Override
  Comm wrap(Communicator copy) {
    return new Intercomm(copy);
  }

  @Override
  public int Size() throws MPIException {
    return queryable("Size").size();
  }

  @Override
  public int Rank() throws MPIException {
    return queryable("Rank").rank();
  }

  /** Returns the number of ranks in the remote group. */
  public int Remote_size() throws MPIException {
    return queryable("Remote_size").remoteSize();
  }

  /** Returns the remote group. */
  public Group Remote_group() throws MPIException {
    Communicator on = queryable("Remote_group");
    return new Group(on.remoteRanks(), on.jobRank());
  }

  /**
   * Unites both groups; the one that passes true comes last. All ranks of both call it.
   *
   * @param high whether the caller's group comes last; the same on all its ranks
   */
  public Intracomm Merge(boolean high) throws MPIException {
    return new Intracomm(collective("Merge", on -> CommFactory.merge(on, "Merge", high)));
  }
}
