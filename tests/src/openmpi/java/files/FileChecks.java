package files;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import mpi.File;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Checks MPI-IO at any rank count: {@code FileChecks FOLDER SEED CLASS[.CHECK]...}. A check is a
 * public method of a subclass. It gets the name of a file that does not exist.
 */
public abstract class FileChecks {
  static final int NEW = MPI.MODE_CREATE | MPI.MODE_RDWR;

  static Intracomm world;
  static int rank;
  static int size;
  static long seed;
  static Path path;
  static String name;

  /** Something that may throw. */
  interface Call {
    void run() throws Exception;
  }

  public static void main(String[] args) throws Throwable {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    world = MPI.COMM_WORLD;
    rank = world.getRank();
    size = world.getSize();
    path = Path.of(args[0], "a file");
    name = path.toString();
    seed = Long.parseLong(args[1]);
    for (String wanted : Arrays.asList(args).subList(2, args.length)) {
      String[] words = wanted.split("\\.");
      Class<?> type = Class.forName("files." + words[0]);
      Method[] checks = type.getMethods();
      Arrays.sort(checks, Comparator.comparing(Method::getName));
      for (Method check : checks) {
        if (check.getDeclaringClass() == type
            && (words.length == 1 || check.getName().equals(words[1]))) {
          run(type.getDeclaredConstructor().newInstance(), check);
        }
      }
    }
    MPI.Finalize();
  }

  private static void run(Object checks, Method check) throws Throwable {
    try {
      check.invoke(checks);
    } catch (InvocationTargetException e) {
      System.err.println("rank " + rank + " failed " + check + " with seed " + seed);
      throw e.getCause();
    }
    onFirst(() -> Files.deleteIfExists(path));
    if (rank == 0) {
      System.out.println("passed " + check.getName());
    }
  }

  /** Runs something on rank 0 while the others wait. */
  static void onFirst(Call call) throws Exception {
    world.barrier();
    if (rank == 0) {
      call.run();
    }
    world.barrier();
  }

  static File open(int mode) throws MPIException {
    return new File(world, name, mode);
  }

  /** Returns the file's bytes once every rank's writes are done, and before any writes again. */
  static byte[] contents() throws IOException, MPIException {
    world.barrier();
    byte[] bytes = Files.readAllBytes(path);
    world.barrier();
    return bytes;
  }

  static void expect(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }

  static void equal(long expected, long found, String what) {
    expect(expected == found, what + " is " + found + ", not " + expected);
  }

  static void same(Object expected, Object found, String what) {
    if (expected instanceof byte[] one && found instanceof byte[] other) {
      int index = Arrays.mismatch(one, other);
      expect(index < 0,
          what + " differs at byte " + index + " of " + other.length + ", not " + one.length);
    } else if (!Objects.deepEquals(expected, found)) {
      throw new AssertionError(
          what + ": expected and found " + Arrays.deepToString(new Object[] {expected, found}));
    }
  }

  /** Returns the message. */
  static String fails(int errorClass, Call call) throws Exception {
    try {
      call.run();
    } catch (MPIException e) {
      equal(errorClass, e.getErrorClass(), "the class of \"" + e.getMessage() + "\"");
      return e.getMessage();
    }
    throw new AssertionError("no error of class " + errorClass);
  }
}
