package programs.launch;

import java.util.concurrent.Executors;
import mpi.MPI;

/** Rank 1 ends in the way that the argument names, while the others wait for it. */
public final class Failing {
  private Failing() {}

  public static void main(String[] args) throws Exception {
    String how = args[args.length - 1];
    if (how.equals("before-init") && args[0].equals("1")) {
      return;
    }
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.Rank();
    if (how.equals("after-finalize")) {
      MPI.Finalize();
      if (rank == 1) {
        System.exit(5);
      }
      Thread.sleep(rank == 0 ? 2000 : 0);
      System.out.println("rank " + rank + " finished its work");
    } else if (rank == 1) {
      end(how);
    } else if (how.equals("unnoticed")) {
      Thread.sleep(Long.MAX_VALUE);
    } else {
      MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, 1, 0);
    }
  }

  private static void end(String how) {
    switch (how) {
      case "exit" -> System.exit(3);
      case "exit-zero" -> System.exit(0);
      case "halt" -> Runtime.getRuntime().halt(0);
      case "abort" -> MPI.COMM_WORLD.Abort(7);
      case "return" -> System.out.println("returning");
      default -> {
        Executors.newSingleThreadExecutor().execute(() -> System.out.println("a thread lives on"));
        throw new IllegalStateException("deliberate failure");
      }
    }
  }
}
