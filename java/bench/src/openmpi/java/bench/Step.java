package bench;

import mpi.MPIException;

/** A step in Open MPI's API, whose exceptions are checked. */
interface Step extends Runnable {
  void take() throws MPIException;

  @Override
  default void run() {
    try {
      take();
    } catch (MPIException e) {
      throw new IllegalStateException(e);
    }
  }
}
