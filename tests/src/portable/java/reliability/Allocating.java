package reliability;

import java.util.concurrent.FutureTask;
import mpi.MPI;

/**
 * Large transfers beside a thread that makes garbage: {@code Allocating ROUNDS}, in a heap of
 * {@link #HEAP}. The collector cannot run while native code pins an array, so a pin held across a
 * wait would hang this, and pins in quick succession could starve the thread of memory.
 */
public final class Allocating {
  public static final String HEAP = "-Xmx160m";
  private static final int LONGS = 1 << 20;

  private static final byte[][] KEPT = new byte[24][];
  private static volatile boolean done;

  private Allocating() {}

  public static void main(String[] args) throws Exception {
    int rounds = Integer.parseInt(MPI.Init(args)[0]);
    int rank = MPI.COMM_WORLD.Rank();
    FutureTask<Void> garbage = new FutureTask<>(() -> {
      allocate(500);
      MPI.COMM_WORLD.Send(Payload.of(rank, LONGS), 0, LONGS, MPI.LONG, 1 - rank, 1);
      while (!done) {
        allocate(KEPT.length);
      }
    }, null);
    new Thread(garbage).start();

    // This returns only once the peer has filled its heap several times, while blocked like this.
    long[] got = new long[LONGS];
    MPI.COMM_WORLD.Recv(got, 0, LONGS, MPI.LONG, 1 - rank, 1);
    Payload.verify(got, 0, LONGS, 1 - rank);
    for (int i = 0; i < rounds; i++) {
      Workout.round(i, LONGS);
    }
    done = true;
    garbage.get();
    MPI.Finalize();
    System.out.println(rounds + " rounds");
  }

  /** Allocates about that many MiB, in arrays on both sides of G1's limit for ordinary ones. */
  private static void allocate(int arrays) {
    for (int i = 0; i < arrays; i++) {
      KEPT[i % KEPT.length] = new byte[i % 2 == 0 ? 100_000 : 2_000_000];
    }
  }
}
