package programs.launch;

import mpi.MPI;

/** Rank 0 computes for half a second, and then sends three messages of 1000 bytes to rank 1. */
public final class Traffic {
  private Traffic() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    boolean sends = MPI.COMM_WORLD.Rank() == 0;
    Thread.sleep(sends ? 500 : 0);
    for (int message = 0; message < 3; message++) {
      if (sends) {
        MPI.COMM_WORLD.Send(new byte[1000], 0, 1000, MPI.BYTE, 1, 0);
      } else {
        MPI.COMM_WORLD.Recv(new byte[1000], 0, 1000, MPI.BYTE, 0, 0);
      }
    }
    MPI.Finalize();
  }
}
