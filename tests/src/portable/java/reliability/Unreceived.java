package reliability;

import mpi.MPI;

/** Rank 0 sends rank 1 a small and a large message that it never receives. */
public final class Unreceived {
  private Unreceived() {}

  public static void main(String[] args) {
    MPI.Init(args);
    if (MPI.COMM_WORLD.Rank() == 0) {
      MPI.COMM_WORLD.Send(new int[3], 0, 3, MPI.INT, 1, 7001);
      MPI.COMM_WORLD.Isend(new int[1 << 20], 0, 1 << 20, MPI.INT, 1, 7002);
    }
    MPI.Finalize();
  }
}
