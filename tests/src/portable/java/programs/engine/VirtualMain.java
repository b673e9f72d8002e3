package programs.engine;

import mpi.MPI;

/** Every call is made by a virtual thread, Init and Finalize too. */
public final class VirtualMain {
  private VirtualMain() {}

  public static void main(String[] args) throws InterruptedException {
    Threads.start(Threads.virtual(), () -> {
      MPI.Init(args);
      MPI.COMM_WORLD.Barrier();
      MPI.Finalize();
      System.out.println(Checks.PASSED);
    }).join();
  }
}
