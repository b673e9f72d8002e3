package conformance;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import mpi.MPI;

/**
 * Checks package mpi against the MPI-1 standard in one job: {@code Conformance SEED [PREFIX...]}.
 * A prefix such as {@code Groups} or {@code Movement.gatherv} picks checks.
 *
 * <p>It works at any rank count, and assumes nothing of where ranks run: no shared files, clock or
 * statics. It is compiled against MPJ Express, so running it shows binary compatibility too.
 */
public final class Conformance {
  public static final String PASSED = "all checks passed";

  private Conformance() {}

  public static void main(String[] args) throws ReflectiveOperationException {
    List<String> words = List.of(MPI.Init(args));
    run(words, List.of(
        new PointToPoint(), new Requests(), new Datatypes(), new Packing(), new ObjectMessages(),
        new Movement(), new Reductions(), new Groups(), new Communicators(), new Topologies(),
        new Environment(), new Habits(), new Errors()));
  }

  /** Runs the public instance methods of the suites in order of name, then finalizes. */
  static void run(List<String> words, List<Suite> suites) throws ReflectiveOperationException {
    long seed = Long.parseLong(words.get(0));
    List<String> prefixes = words.size() > 1 ? words.subList(1, words.size()) : List.of("");
    int passed = 0;
    for (Suite suite : suites) {
      Method[] methods = suite.getClass().getDeclaredMethods();
      Arrays.sort(methods, Comparator.comparing(Method::getName));
      for (Method method : methods) {
        String name = suite.getClass().getSimpleName() + "." + method.getName();
        if (method.getModifiers() == Modifier.PUBLIC
            && prefixes.stream().anyMatch(name::startsWith)) {
          check(suite, method, name, seed);
          passed++;
        }
      }
    }
    Suite.expect(passed > 0, "no check begins with any of " + prefixes);
    boolean reports = MPI.COMM_WORLD.Rank() == 0;
    MPI.Finalize();
    if (reports) {
      System.out.println(PASSED + " (" + passed + ")");
    }
  }

  private static void check(Suite suite, Method method, String name, long seed)
      throws IllegalAccessException {
    suite.random.setSeed(seed * 31 + name.hashCode());
    suite.trial = "";
    try {
      method.invoke(suite);
    } catch (InvocationTargetException e) {
      throw new AssertionError(name + " failed on rank " + suite.rank + " of " + suite.size
          + " with seed " + seed + " " + suite.trial, e.getCause());
    }
    // Keeps the next check's messages from this one's wildcards.
    MPI.COMM_WORLD.Barrier();
  }
}
