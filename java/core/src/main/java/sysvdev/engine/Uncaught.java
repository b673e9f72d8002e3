package sysvdev.engine;

/**
 * Prints uncaught exceptions, each in one piece. Of the ranks that fail alike only the first
 * prints, and the launcher names the others. An exception that only follows from another rank's
 * failure takes a single line. It is public for packages {@code sysvdev.launch} and {@code mpi};
 * programs have no use for it.
 */
public final class Uncaught implements Thread.UncaughtExceptionHandler {
  /** Makes a handler for any thread. */
  public Uncaught() {}

  @Override
  public void uncaughtException(Thread thread, Throwable failure) {
    try {
      print("Exception in thread \"" + thread.getName() + "\" ", failure, false);
    } catch (OutOfMemoryError noRoomForTheText) {
      failure.printStackTrace();
    }
  }

  /** Prints the exception for which the calling rank is about to abort the job. */
  public static void printFatal(Throwable failure) {
    print("", failure, true);
  }

  /**
   * If the loss of another rank is among the causes of {@code failure}, returns a line that tells
   * of it; else null.
   */
  public static String peerLost(Throwable failure) {
    String wrapper = null;
    for (Throwable cause : StackTrace.chain(failure)) {
      String message = String.valueOf(cause.getMessage());
      if (cause instanceof PeerLostException) {
        // A front's own exception puts the calling rank and the call before the message.
        return wrapper != null && wrapper.startsWith("rank ") && wrapper.endsWith(message)
            ? wrapper : message;
      }
      wrapper = message;
    }
    return null;
  }

  private static void print(String heading, Throwable failure, boolean isFatal) {
    String loss = peerLost(failure);
    String trace = loss == null ? StackTrace.of(failure) : null;
    String lines = loss == null ? heading + trace + advice(failure) : "sysvdev: " + loss + "\n";
    RankHandle rankHandle = callersRank();
    boolean isRepeat = rankHandle != null && isRepeat(rankHandle.handle(), trace, isFatal);
    StampedOutput.printBlock(System.err, lines, isRepeat);
  }

  private static String advice(Throwable failure) {
    String advice = Internals.advice(failure);
    return advice.isEmpty() ? "" : "sysvdev:" + advice.substring(1) + "\n";
  }

  /** Returns null for a rank that was started by hand, and for a thread of no rank. */
  private static RankHandle callersRank() {
    try {
      return RankHandle.assigned(null);
    } catch (MessagingException ofNoRank) {
      return null;
    }
  }

  /** The trace is null for the loss of another rank. */
  private static native boolean isRepeat(long rankHandle, String trace, boolean isFatal);
}
