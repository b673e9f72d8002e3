package openmpi;

import mpi.Comm;
import mpi.MPI;
import mpi.Message;

/** Rank 2 is late for a non-blocking collective, and then rank 0 with a message to rank 1. */
public final class Profiled {
  private Profiled() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Comm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    world.barrier();
    Thread.sleep(rank == 2 ? 500 : 0);
    world.iAllReduce(MPI.newIntBuffer(1), MPI.newIntBuffer(1), 1, MPI.INT, MPI.SUM).waitFor();
    if (rank == 0) {
      Thread.sleep(300);
      world.send(new int[3], 3, MPI.INT, 1, 5);
    } else if (rank == 1) {
      Message message = new Message();
      message.mProbe(MPI.ANY_SOURCE, 5, world);
      message.mRecv(new int[3], 3, MPI.INT);
    }
    MPI.Finalize();
  }
}
