package mpi;

import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;
import sysvdev.engine.Uncaught;

/**
 * The edge of every public call. Code below it throws {@link MessagingException} with the values
 * and the remedy, and this adds the rank and the call.
 */
final class Calls {
  /** The caller's rank in the job, which is -1 until the first Init. */
  static int rank = -1;

  /** The handler of calls that have no communicator, and of communicators without their own. */
  static volatile Errhandler handler = Errhandler.RETURN;

  private Calls() {}

  static void leave(String call, long start) {
    if (FreedReceives.exist) {
      FreedReceives.deliverArrived();
    }
    if (Recorder.ON && rank >= 0) {
      Recorder.leave(rank, call, start);
    }
  }

  static MPIException failure(String call, String problem) {
    return failure(call, new MessagingException(problem), null);
  }

  static MPIException failure(String call, MessagingException cause, Errhandler own) {
    String who = rank < 0 ? "" : "rank " + rank + ": ";
    MPIException failure = new MPIException(who + call + ": " + cause.getMessage());
    failure.initCause(cause);
    Session session = Session.latest();
    if ((own == null ? handler : own) == Errhandler.FATAL && session != null && session.open) {
      Uncaught.printFatal(failure);
      session.member.abort(1);
    }
    return failure;
  }

  /** Returns an argument, or fails the call if it is null. */
  static <T> T given(String call, String name, T value) {
    if (value == null) {
      throw failure(call, name + " is null; pass a value");
    }
    return value;
  }
}
