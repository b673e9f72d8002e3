package sysvdev;

/**
 * Prints uncaught exceptions. One that only follows from another rank's failure takes a single
 * line, so that the stack trace of the real fault stands out. It is public for package {@code
 * sysvdev.launch}; programs have no use for it.
 */
public final class Uncaught implements Thread.UncaughtExceptionHandler {
  /** A chain of causes may be a loop. */
  private static final int MAX_CAUSES = 100;

  /** Makes a handler for any thread. */
  public Uncaught() {}

  @Override
  public void uncaughtException(Thread thread, Throwable failure) {
    if (!printIfPeerLost(failure)) {
      System.err.print("Exception in thread \"" + thread.getName() + "\" ");
      failure.printStackTrace();
    }
  }

  /** Returns the loss of another rank among the causes of {@code failure}, or null. */
  public static PeerLostException peerLost(Throwable failure) {
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
      if (cause instanceof PeerLostException lost) {
        return lost;
      }
      cause = cause.getCause();
    }
    return null;
  }

  static boolean printIfPeerLost(Throwable failure) {
    PeerLostException lost = peerLost(failure);
    if (lost != null) {
      System.err.println("sysvdev: " + lost.getMessage());
    }
    return lost != null;
  }
}
