package programs.launch;

import java.util.concurrent.Executors;
import mpi.Intracomm;
import mpi.MPI;

/** Ranks block in the way that the argument names. */
public final class Stuck {
  private static final long BEYOND_THE_REPORT_MILLIS = 7000;

  private Stuck() {}

  public static void main(String[] args) throws Exception {
    String how = MPI.Init(args)[0];
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    int peer = 1 - rank;
    if (how.equals("hooked")) {
      Runtime.getRuntime().addShutdownHook(
          new Thread(() -> System.out.println("hook of rank " + rank)));
    }
    System.out.println("rank " + rank + " has pid " + ProcessHandle.current().pid() + ".");
    if (how.equals("tag") && rank == 1) {
      world.Send(new int[1], 0, 1, MPI.INT, peer, 8);
    } else if (how.equals("barrier") && rank == 1) {
      world.Barrier();
    } else if (how.equals("returned") && rank == 1) {
      Executors.newSingleThreadExecutor().execute(() -> {});
      return;
    } else if (how.equals("asleep")) {
      // Rank 1 is the first to end, and rank 0 never does.
      Thread.sleep(rank == 0 ? Long.MAX_VALUE : (rank - 1) * 2000L);
      return;
    } else if (how.equals("polling")) {
      while (rank == 0 && world.Iprobe(peer, 7) == null) {
        Thread.sleep(1);
      }
      MPI.Finalize();
    } else if (how.equals("computing") && rank == 1) {
      new Thread(() -> computeAndSend(world)).start();
    }
    world.Recv(new int[1], 0, 1, MPI.INT, peer, 7);
    if (rank == 0) {
      world.Send(new int[1], 0, 1, MPI.INT, peer, 7);
    }
    MPI.Finalize();
  }

  private static void computeAndSend(Intracomm world) {
    long until = System.currentTimeMillis() + BEYOND_THE_REPORT_MILLIS;
    while (System.currentTimeMillis() < until) {
      Thread.onSpinWait();
    }
    world.Send(new int[1], 0, 1, MPI.INT, 0, 7);
  }
}
