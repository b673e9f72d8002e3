package conformance;

import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;

/** Calls before Init and after Finalize, a second cycle, and ranks that end in different ways. */
public final class LifeCycle {
  private LifeCycle() {}

  public static void main(String[] args) {
    Suite.expect(!MPI.Initialized(), "initialized before Init");
    Suite.fails(MPI::Finalize, "Finalize", "Init");
    Suite.fails(() -> MPI.COMM_WORLD.Rank(), "Rank", "Init");
    Suite.fails(() -> MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, 0, 0), "Send", "Init");

    String[] own = MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    Suite.equal(Arrays.copyOfRange(args, 3, args.length), own, "what Init returns");
    Suite.equal(rank + " " + world.Size(), args[0] + " " + args[1], "the first arguments");
    Suite.fails(() -> MPI.Init(args), "Init", "rank " + rank);
    Intracomm stale = (Intracomm) world.clone();
    String host = MPI.Get_processor_name();
    double before = MPI.Wtime();
    MPI.Finalize();
    Suite.expect(MPI.isMainThread() && !MPI.Initialized(), "the state after Finalize");
    Suite.expect(MPI.Wtime() >= before && MPI.Wtick() > 0, "the clock after Finalize");
    Suite.equal(host, MPI.Get_processor_name(), "the host after Finalize");
    Suite.expect(MPI.Errorhandler_get() == MPI.ERRORS_RETURN, "the handler after Finalize");
    Suite.fails(world::Barrier, "Barrier", "Finalize", "rank " + rank);
    Suite.fails(() -> world.Recv(new int[1], 0, 1, MPI.INT, 0, 0), "Recv", "Finalize");

    Suite.equal(own, MPI.initThread(MPI.THREAD_MULTIPLE, args.length, args), "initThread's result");
    Suite.fails(stale::Barrier, "Barrier", "Finalize");
    // Like a window's event thread, this one carries on with the job after main has returned.
    Thread main = Thread.currentThread();
    new Thread(() -> outlive(main, rank, String.join("|", own))).start();
  }

  private static void outlive(Thread main, int rank, String arguments) {
    try {
      main.join();
      int[] sum = {rank};
      MPI.COMM_WORLD.Allreduce(sum, 0, sum, 0, 1, MPI.INT, MPI.SUM);
      MPI.Finalize();
      if (rank > 0) {
        System.exit(0);
      }
      Thread.sleep(300);
      System.out.println("outlived the others with " + sum[0] + " and " + arguments);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
