package reliability;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import mpi.MPI;

/**
 * Each rank allocates large arrays in some threads, while another copies messages without a pause:
 * {@code Starving ARRAYS}. At most a quarter of {@link #HEAP} is ever live. With a young generation
 * of {@link #YOUNG}, a thread that has waited for a pin often finds it full and pinned again.
 */
public final class Starving {
  public static final String HEAP = "-Xmx64m";
  public static final String YOUNG = "-Xmn2m";
  private static final int BYTES = 400 << 10;
  private static final int THREADS = 32;

  private static volatile byte[] kept;

  private Starving() {}

  public static void main(String[] args) throws Exception {
    int arrays = Integer.parseInt(MPI.Init(args)[0]);
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    List<Future<?>> garbage = new ArrayList<>();
    for (int i = 0; i < arrays; i++) {
      garbage.add(threads.submit(() -> {
        kept = new byte[BYTES];
      }));
    }
    threads.shutdown();
    int rank = MPI.COMM_WORLD.Rank();
    byte[] from = new byte[1 << 20];
    byte[] to = new byte[from.length];
    while (!threads.isTerminated()) {
      MPI.COMM_WORLD.Sendrecv(from, 0, from.length, MPI.BYTE, rank, 0,
          to, 0, to.length, MPI.BYTE, rank, 0);
    }
    for (Future<?> array : garbage) {
      array.get();
    }
    MPI.Finalize();
    System.out.println(arrays + " arrays");
  }
}
