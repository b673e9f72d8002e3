package sysvdev.comm;

import sysvdev.engine.MessagingException;
import sysvdev.engine.Uncaught;

/**
 * What every API does with a failed call. This package throws {@link MessagingException} with the
 * values and the remedy. The API makes its own exception with {@link #message}, and passes it to
 * {@link #abortIfFatal} before it throws it.
 */
public final class Errors {
  private Errors() {}

  /** Puts the rank and the call before the cause's message. */
  public static String message(String call, MessagingException cause) {
    int rank = Session.rank();
    return (rank < 0 ? "" : "rank " + rank + ": ") + call + ": " + cause.getMessage();
  }

  /** Tells whether errors end the job. The communicator is null for a call that has none. */
  public static boolean areFatal(Communicator communicator) {
    Boolean own = communicator == null ? null : communicator.errorsAreFatal;
    Session session = Session.latest();
    return own != null ? own : session != null && session.errorsAreFatal();
  }

  /** Prints the failure and ends the job, if errors are fatal and a session is open. */
  public static void abortIfFatal(Exception failure, Communicator communicator) {
    if (areFatal(communicator) && Session.isRunning()) {
      abort(failure);
    }
  }

  /** Prints the failure and ends the job. Init must have been called. */
  public static void abort(Exception failure) {
    Uncaught.printFatal(failure);
    Session.latest().abort(1);
  }
}
