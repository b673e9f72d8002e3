package mpi;

/** An object that the program gives up when it is done with it. */
public interface Freeable {
  /** Gives up the object. Calls that are under way still complete. */
  void free() throws MPIException;
}
