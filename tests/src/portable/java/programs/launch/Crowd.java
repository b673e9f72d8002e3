package programs.launch;

import java.nio.file.Files;
import java.nio.file.Path;
import mpi.Intracomm;
import mpi.MPI;

/** Many ranks pass a token round and add it up. Rank 0 counts the segments that its JVM maps. */
public final class Crowd {
  private Crowd() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    int size = world.Size();
    int[] token = new int[1];
    world.Sendrecv(new int[] {rank}, 0, 1, MPI.INT, (rank + 1) % size, 0,
        token, 0, 1, MPI.INT, (rank + size - 1) % size, 0);
    int[] sum = new int[1];
    world.Allreduce(token, 0, sum, 0, 1, MPI.INT, MPI.SUM);
    if (rank == 0) {
      long mappings = Files.readAllLines(Path.of("/proc/self/maps")).stream()
          .filter(line -> line.contains("/SYSV")).count();
      System.out.println("sum " + sum[0] + ", " + mappings + " mappings");
    }
    if (rank % 2 == 0) {
      MPI.Finalize();
    }
  }
}
