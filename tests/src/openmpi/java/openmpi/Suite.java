package openmpi;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Checks of Open MPI's API, at any number of ranks. Each public method of a subclass is one. {@code
 * Suite Messages Types.struct} runs all checks of one class, and those of another with a prefix.
 */
public abstract class Suite {
  /** Its errors return. */
  protected final Intracomm world = MPI.COMM_WORLD;

  protected final int rank = world.getRank();
  protected final int size = world.getSize();
  protected final int next = (rank + 1) % size;
  protected final int previous = (rank + size - 1) % size;

  /** A call that a check expects to fail. */
  public interface Call {
    void run() throws Exception;
  }

  protected Suite() throws MPIException {}

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    int passed = 0;
    for (String name : args) {
      String[] parts = (name + ".").split("\\.", -1);
      Class<?> type = Class.forName("openmpi." + parts[0]);
      Method[] methods = type.getDeclaredMethods();
      Arrays.sort(methods, Comparator.comparing(Method::getName));
      for (Method check : methods) {
        if (check.getModifiers() == Modifier.PUBLIC && check.getName().startsWith(parts[1])) {
          run((Suite) type.getConstructor().newInstance(), check);
          passed++;
        }
      }
    }
    check(passed > 0, "no check has such a name");
    if (MPI.COMM_WORLD.getRank() == 0) {
      System.out.println(passed + " checks passed");
    }
    MPI.Finalize();
  }

  private static void run(Suite suite, Method check) throws Exception {
    try {
      check.invoke(suite);
    } catch (InvocationTargetException e) {
      String name = check.getDeclaringClass().getSimpleName() + "." + check.getName();
      throw new AssertionError(name + " failed on rank " + suite.rank, e.getCause());
    }
    suite.world.barrier();
  }

  protected static void check(boolean holds, String what) {
    if (!holds) {
      throw new AssertionError(what);
    }
  }

  /** Compares values, or arrays by their elements. */
  protected static void equal(Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual)) {
      throw new AssertionError("expected " + show(expected) + " but got " + show(actual));
    }
  }

  private static String show(Object value) {
    String text = Arrays.deepToString(new Object[] {value});
    return text.substring(1, Math.min(text.length() - 1, 400));
  }

  /** Checks that a call fails with an error class, and returns the message. */
  protected static String fails(int errorClass, Call call) throws Exception {
    MPIException failure = throwsA(MPIException.class, call);
    check(failure.getErrorClass() == errorClass, "not of class " + errorClass + ": " + failure);
    return failure.getMessage();
  }

  protected static <T extends Throwable> T throwsA(Class<T> type, Call call) throws Exception {
    try {
      call.run();
    } catch (Exception | Error e) {
      if (type.isInstance(e)) {
        return type.cast(e);
      }
      throw e;
    }
    throw new AssertionError("the call did not throw " + type.getSimpleName());
  }
}
