package conformance;

import mpi.MPI;
import mpi.MPIException;

/** Rank 1 makes a mistake under ERRORS_ARE_FATAL, which must end the job before any output. */
public final class Fatal {
  private Fatal() {}

  public static void main(String[] args) {
    MPI.Init(args);
    MPI.Errorhandler_set(MPI.ERRORS_ARE_FATAL);
    try {
      int destination = MPI.COMM_WORLD.Rank() == 1 ? 7777 : MPI.PROC_NULL;
      MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, destination, 0);
    } catch (MPIException e) {
      System.out.println("the mistake was survived");
    }
    MPI.Finalize();
  }
}
