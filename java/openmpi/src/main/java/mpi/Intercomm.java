package mpi;

import sysvdev.comm.CommFactory;
import sysvdev.comm.Communicator;

/** A communicator between two groups. Sources and destinations are ranks of the remote group. */
public final class Intercomm extends Comm {
  Intercomm(Communicator communicator, Comm parent) {
    super(communicator, parent);
  }

  @Override
  Intercomm wrap(Communicator made) {
    return new Intercomm(made, this);
  }

  @Override
  public Intercomm clone() {
    return (Intercomm) super.clone();
  }

  @Override
  public Intercomm dup() throws MPIException {
    return (Intercomm) super.dup();
  }

  @Override
  public Intercomm iDup() throws MPIException {
    return (Intercomm) super.iDup();
  }

  @Override
  public Intercomm dupWithInfo(Info info) throws MPIException {
    return (Intercomm) super.dupWithInfo(info);
  }

  /** Returns the number of ranks in the remote group. */
  public int getRemoteSize() throws MPIException {
    return local("getRemoteSize", Communicator::remoteSize);
  }

  /** Returns the remote group. */
  public Group getRemoteGroup() throws MPIException {
    return local("getRemoteGroup", on -> new Group(on.remoteRanks()));
  }

  /**
   * Unites both groups.
   *
   * @param high true in the group whose ranks are to come last
   */
  public Intracomm merge(boolean high) throws MPIException {
    return new Intracomm(recorded("merge", on -> CommFactory.merge(on, "merge", high)), this);
  }

  /** Returns a null communicator, since no job is spawned by another. */
  public static Intercomm getParent() throws MPIException {
    return Calls.get("getParent", () -> new Intercomm(null, MPI.COMM_WORLD));
  }
}
