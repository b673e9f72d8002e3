package reliability;

import mpi.MPI;

/**
 * Sends far more than the buffer cap: {@code Flood slow-receiver|both-send}. The first must work in
 * bounded memory, and the second must block at the cap.
 */
public final class Flood {
  private static final int[] LENGTHS = {1, 100, 2000, 15_000, 60_000};
  /** About 180 MiB. */
  private static final int MESSAGES = 1500;
  private static final int SLACK_MIB = 16;

  private Flood() {}

  public static void main(String[] args) throws InterruptedException {
    String mode = MPI.Init(args)[0];
    int rank = MPI.COMM_WORLD.Rank();
    long[] data = new long[LENGTHS[LENGTHS.length - 1]];
    Usage before = Usage.now();
    for (int i = 0; i < MESSAGES; i++) {
      int length = LENGTHS[i % LENGTHS.length];
      if (rank == 0 || mode.equals("both-send")) {
        Payload.fill(data, length, i);
        if (i % 2 == 0) {
          MPI.COMM_WORLD.Send(data, 0, length, MPI.LONG, 1 - rank, 0);
        } else {
          MPI.COMM_WORLD.Isend(data, 0, length, MPI.LONG, 1 - rank, 0);
        }
      } else {
        dawdle(i);
        Payload.expect(length,
            MPI.COMM_WORLD.Recv(data, 0, data.length, MPI.LONG, 0, 0).Get_count(MPI.LONG), "count");
        Payload.verify(data, 0, length, i);
      }
      if (i % 100 == 0) {
        before.expectNoGrowth(SLACK_MIB);
      }
    }
    MPI.Finalize();
    System.out.println("rank " + rank + " passed " + MESSAGES);
  }

  /** Is slow in two ways: away from MPI, and polling for something else. */
  private static void dawdle(int message) throws InterruptedException {
    for (int i = 0; message % 500 == 0 && i < 200; i++) {
      Thread.sleep(1);
      if (message > 0) {
        MPI.COMM_WORLD.Iprobe(0, 1);
      }
    }
  }
}
