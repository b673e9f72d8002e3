package reliability;

import mpi.MPI;

/** Checked Allgathers of long blocks. */
public final class Gathering {
  private static final int LONGS = 100_000;

  private Gathering() {}

  public static void main(String[] args) {
    MPI.Init(args);
    int size = MPI.COMM_WORLD.Size();
    for (int round = 0; round < 20; round++) {
      long[] own = Payload.of(round * size + MPI.COMM_WORLD.Rank(), LONGS);
      long[] all = new long[size * LONGS];
      MPI.COMM_WORLD.Allgather(own, 0, LONGS, MPI.LONG, all, 0, LONGS, MPI.LONG);
      for (int from = 0; from < size; from++) {
        Payload.verify(all, from * LONGS, LONGS, round * size + from);
      }
    }
    MPI.Finalize();
  }
}
