package sysvdev.launch;

import java.io.InputStream;
import java.io.PrintStream;
import java.util.Objects;
import java.util.function.IntConsumer;

/**
 * What a rank's classes use in place of parts of {@link System} and {@link Runtime} under {@code
 * -dev multicore}. Each rank loads its own copy. Programs never name it.
 */
public final class RankSystem {
  /** The rank's standard input. */
  public static volatile InputStream in;
  /** The rank's standard output. */
  public static volatile PrintStream out;
  /** The rank's standard error. */
  public static volatile PrintStream err;

  private static IntConsumer exit;

  private RankSystem() {}

  /** Called once, before any of the rank's classes run. */
  public static void connect(
      InputStream stdin, PrintStream stdout, PrintStream stderr, IntConsumer endOfRank) {
    in = stdin;
    out = stdout;
    err = stderr;
    exit = endOfRank;
  }

  /** Stands for {@link System#setIn}. */
  public static void setIn(InputStream stream) {
    in = stream;
  }

  /** Stands for {@link System#setOut}. */
  public static void setOut(PrintStream stream) {
    out = stream;
  }

  /** Stands for {@link System#setErr}. */
  public static void setErr(PrintStream stream) {
    err = stream;
  }

  /** Stands for {@link System#exit}. */
  public static void exit(int status) {
    exit.accept(status);
  }

  /** Stands for {@link Runtime#exit}. */
  public static void exit(Runtime runtime, int status) {
    Objects.requireNonNull(runtime);
    exit(status);
  }

  /** Stands for {@link Runtime#halt}. */
  public static void halt(Runtime runtime, int status) {
    exit(runtime, status);
  }
}
