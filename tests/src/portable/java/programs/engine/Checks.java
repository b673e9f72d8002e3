package programs.engine;

import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import mpi.Intracomm;
import mpi.MPI;

/**
 * A program whose arguments name its checks, which are public methods. They run in turn, with a
 * Barrier after each. The deadline of the test ends one that hangs.
 */
public abstract class Checks {
  public static final String PASSED = "all checks passed";
  /** A property that names an empty folder, through which ranks signal without MPI. */
  public static final String FOLDER = "checks.folder";
  protected static final int MIB = 1 << 20;

  protected Intracomm world;
  protected int rank;
  protected int size;

  protected final void run(String[] args) throws Throwable {
    String[] names = MPI.Init(args);
    world = MPI.COMM_WORLD;
    rank = world.Rank();
    size = world.Size();
    for (String name : names) {
      try {
        getClass().getMethod(name).invoke(this);
      } catch (InvocationTargetException e) {
        System.err.println("rank " + rank + " failed " + name);
        throw e.getCause();
      }
      world.Barrier();
    }
    MPI.Finalize();
    System.out.println(PASSED);
  }

  protected final void sendInt(int value, int to, int tag) {
    world.Send(new int[] {value}, 0, 1, MPI.INT, to, tag);
  }

  protected final int receiveInt(int from, int tag) {
    int[] value = new int[1];
    world.Recv(value, 0, 1, MPI.INT, from, tag);
    return value[0];
  }

  /** Marks a message at both ends and in each page, which is quicker than filling it. */
  protected static int[] stamp(int[] data, int key) {
    for (int i = 0; i < data.length; i += 1024) {
      data[i] = key + i;
    }
    data[data.length - 1] = key + data.length - 1;
    return data;
  }

  protected static void expectStamp(int[] data, int key) {
    boolean isRight = data[data.length - 1] == key + data.length - 1;
    for (int i = 0; i < data.length; i += 1024) {
      isRight &= data[i] == key + i;
    }
    expect(isRight, "message " + key + " is damaged or out of order, and starts with " + data[0]);
  }

  protected final void receiveStamped(int[] data, int key, int from, int tag) {
    world.Recv(data, 0, data.length, MPI.INT, from, tag);
    expectStamp(data, key);
  }

  protected static Path signal(String name) {
    return Path.of(System.getProperty(FOLDER), name);
  }

  protected static void awaitSignal(String name) {
    await(() -> Files.exists(signal(name)));
  }

  protected static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  protected static void expect(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
