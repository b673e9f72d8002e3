package programs.launch;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import mpi.MPI;
import programs.launch.marked.Marked;

/** Checks that a rank has what a JVM of its own would give it. The argument is "sealed" or not. */
public final class OwnJvm {
  private OwnJvm() {}

  public static void main(String[] args) throws Exception {
    boolean isSealed = MPI.Init(args)[0].equals("sealed");
    int rank = MPI.COMM_WORLD.Rank();
    checkStreams(rank);
    Package marked = Marked.class.getPackage();
    expect("by hand", marked.getAnnotation(Marked.class).value());
    expect(isSealed, marked.isSealed());

    Runtime runtime = Runtime.getRuntime();
    Thread removed = new Thread(() -> System.out.println("a removed hook ran"));
    runtime.addShutdownHook(removed);
    expect(true, runtime.removeShutdownHook(removed));
    expect(false, runtime.removeShutdownHook(removed));
    // Rank 0 cannot end before the hook of rank 1 has run.
    int[] word = {rank};
    if (rank == 0) {
      MPI.COMM_WORLD.Recv(word, 0, 1, MPI.INT, 1, 0);
      System.out.println("the hook of rank " + word[0] + " ran");
    } else {
      runtime.addShutdownHook(new Thread(() -> {
        MPI.COMM_WORLD.Send(word, 0, 1, MPI.INT, 0, 0);
        MPI.Finalize();
      }));
      System.exit(0);
    }
    MPI.Finalize();
  }

  private static void checkStreams(int rank) throws Exception {
    PrintStream out = System.out;
    PrintStream err = System.err;
    PrintStream jdkErr = (PrintStream) asTheJdkSees("err");
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setOut(new PrintStream(log, true));
    System.setErr(System.out);
    System.setIn(new ByteArrayInputStream(new byte[] {(byte) rank}));
    MPI.COMM_WORLD.Barrier();

    ((PrintStream) asTheJdkSees("out")).printf("%d;", rank);
    printTrace("main " + rank);
    for (int turn = 0; turn < 2; turn++) {
      if (turn == rank) {
        CountDownLatch done = new CountDownLatch(1);
        ForkJoinPool.commonPool().execute(() -> {
          printTrace("pool " + rank);
          done.countDown();
        });
        done.await();
      }
      MPI.COMM_WORLD.Barrier();
    }
    expect(String.format("%d;java.lang.Error: main %<d\njava.lang.Error: pool %<d\n", rank),
        log.toString());
    expect(rank, ((InputStream) asTheJdkSees("in")).read());

    // As when System.err goes to a logger whose console handler is older.
    System.setErr(new PrintStream(new OutputStream() {
      @Override
      public void write(int value) {
        jdkErr.write(value);
      }
    }));
    printTrace("passed on by " + rank);
    System.setOut(out);
    System.setErr(err);
  }

  private static Object asTheJdkSees(String stream) throws ReflectiveOperationException {
    return System.class.getField(stream).get(null);
  }

  private static void printTrace(String message) {
    Error error = new Error(message);
    error.setStackTrace(new StackTraceElement[0]);
    error.printStackTrace();
  }

  private static void expect(Object expected, Object found) {
    if (!expected.equals(found)) {
      throw new AssertionError("expected " + expected + ", found " + found);
    }
  }
}
