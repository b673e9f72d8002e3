package mpi;

/** The version of the MPI standard that this package follows. */
public final class Version {
  Version() {}

  /** Returns the number before the dot. */
  public int getVersion() {
    return MPI.VERSION;
  }

  /** Returns the number after the dot. */
  public int getSubVersion() {
    return MPI.SUBVERSION;
  }
}
