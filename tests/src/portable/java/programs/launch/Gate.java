package programs.launch;

import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;

/** The other ranks wait for rank 1, which waits until the file in the last argument exists. */
public final class Gate {
  private Gate() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.Rank();
    MPI.COMM_WORLD.Barrier();
    System.out.println("rank " + rank + " has pid " + ProcessHandle.current().pid() + ".");
    if (rank == 1) {
      while (!Files.exists(Path.of(args[args.length - 1]))) {
        Thread.sleep(20);
      }
      for (int peer = 0; peer < MPI.COMM_WORLD.Size(); peer += peer == 0 ? 2 : 1) {
        MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, peer, 4);
      }
    } else {
      MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, 1, 4);
    }
    MPI.Finalize();
  }
}
