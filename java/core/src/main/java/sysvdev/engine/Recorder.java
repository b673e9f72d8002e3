package sysvdev.engine;

/**
 * Times the program's calls for {@code sysvrun --stats} and {@code --trace}. When both are off,
 * the JIT compiler removes every use.
 */
public final class Recorder {
  private static final String FILE = System.getProperty("sysvdev.record");

  /** Whether this job is being recorded. */
  public static final boolean ON = FILE != null;

  private Recorder() {}

  /** Returns the value to pass to {@link #leave}. */
  public static long enter() {
    return ON ? System.nanoTime() : 0;
  }

  /** Records a call of {@code rank} that ends now. */
  public static void leave(int rank, String call, long entered) {
    if (ON) {
      called(rank, call, entered, System.nanoTime());
    }
  }

  /** Must precede the opening of an endpoint. */
  static void prepare() {
    if (ON) {
      switchOn(FILE, Boolean.getBoolean("sysvdev.recordEvents"));
    }
  }

  private static native void switchOn(String file, boolean withEvents);

  private static native void called(int rank, String call, long began, long ended);
}
