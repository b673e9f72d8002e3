package reliability;

import mpi.Intracomm;
import mpi.MPI;

/** Makes and frees things, and checks that nothing stays: {@code Churn jobs|communicators N}. */
public final class Churn {
  /** A leak of about 100 bytes a communicator, or 10 KiB a job, exceeds this in the full runs. */
  private static final int SLACK_MIB = 8;

  private Churn() {}

  public static void main(String[] args) {
    int count = Integer.parseInt(args[4]);
    if (args[3].equals("jobs")) {
      repeat(count, () -> {
        MPI.Init(args);
        Workout.round(1, 5000);
        MPI.Finalize();
      });
    } else {
      MPI.Init(args);
      repeat(count / 2, () -> {
        use((Intracomm) MPI.COMM_WORLD.clone());
        use(MPI.COMM_WORLD.Split(0, -MPI.COMM_WORLD.Rank()));
      });
      MPI.Finalize();
    }
    System.out.println(count + " " + args[3] + " left nothing");
  }

  private static void use(Intracomm comm) {
    int[] sum = {1};
    comm.Allreduce(sum, 0, sum, 0, 1, MPI.INT, MPI.SUM);
    Payload.expect(comm.Size(), sum[0], "the sum");
    comm.Sendrecv_replace(sum, 0, 1, MPI.INT, (comm.Rank() + 1) % sum[0], 0, MPI.ANY_SOURCE, 0);
    comm.Free();
  }

  private static void repeat(int count, Runnable step) {
    Usage warm = null;
    long warmHeap = 0;
    for (int i = 0; i < count; i++) {
      if (i == count / 5) {
        warmHeap = liveHeap();
        warm = Usage.now();
      }
      step.run();
    }
    long growth = liveHeap() - warmHeap;
    if (growth > SLACK_MIB << 20) {
      throw new AssertionError("the live heap grew by " + growth + " bytes");
    }
    warm.expectNoGrowth(SLACK_MIB);
  }

  private static long liveHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
