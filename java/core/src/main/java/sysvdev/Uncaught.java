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

  /**
   * If the loss of another rank is among the causes of {@code failure}, returns a line that tells
   * of it; else null.
   */
  public static String peerLost(Throwable failure) {
    String wrapper = null;
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
      String message = String.valueOf(cause.getMessage());
      if (cause instanceof PeerLostException) {
        // A front's own exception puts the calling rank and the call before the message.
        return wrapper != null && wrapper.startsWith("rank ") && wrapper.endsWith(message)
            ? wrapper : message;
      }
      wrapper = message;
      cause = cause.getCause();
    }
    return null;
  }

  static boolean printIfPeerLost(Throwable failure) {
    String line = peerLost(failure);
    if (line != null) {
      System.err.println("sysvdev: " + line);
    }
    return line != null;
  }
}
