package sysvdev.engine;

import java.util.Arrays;
import java.util.function.IntConsumer;

/**
 * A job whose board and supervisor are in this JVM with all its ranks, as on Windows and macOS. It
 * is public for package {@code sysvdev.launch}; programs have no use for it.
 */
public final class HostedJob {
  private static volatile boolean isStarted;

  private HostedJob() {}

  /** Makes the board that {@link RankHandle#of} joins, and starts the job's supervisor. */
  public static void start(int size) {
    double timeout = Double.parseDouble(System.getProperty("sysvdev.timeout", "NaN"));
    int board = supervise(size, Boolean.getBoolean("sysvdev.tagOutput"), timeout);
    System.setProperty("sysvdev.board", Integer.toString(board));
    isStarted = true;
  }

  /**
   * Has the JVM exit with the job's status.
   *
   * @param last is given the JVM's own status first, after all shutdown hooks
   */
  public static void finishAtExit(IntConsumer last) {
    JvmExit.replaceWith(last.andThen(HostedJob::halt));
  }

  /** Returns whether a JVM that exits with this status has been told to by a signal. */
  public static native boolean isSignalled(int status);

  /** Returns the arguments of {@code main}, given the end of {@code sun.java.command}. */
  public static String[] arguments(String shown) {
    String[] pieces = separate(shown).split("\0", -1);
    return Arrays.copyOf(pieces, pieces.length - 1);
  }

  static boolean isStarted() {
    return isStarted;
  }

  /** Ends the JVM, once the supervisor has reported if it is here. */
  static void halt(int status) {
    Runtime.getRuntime().halt(isStarted ? finish(status) : status);
  }

  /** The timeout is in seconds, or NaN. Returns the board's id. */
  private static native int supervise(int size, boolean tagOutput, double timeout);

  private static native int finish(int status);

  private static native String separate(String shown);
}
