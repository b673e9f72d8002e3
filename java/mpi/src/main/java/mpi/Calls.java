package mpi;

import java.util.function.Supplier;
import sysvdev.comm.Communicator;
import sysvdev.comm.Errors;
import sysvdev.engine.MessagingException;

/** Turns what package {@code sysvdev.comm} throws into an {@link MPIException}. */
final class Calls {
  private Calls() {}

  static MPIException failure(String call, String problem) {
    return failure(call, new MessagingException(problem), null);
  }

  /** The communicator, whose error handler applies, is null for a call that has none. */
  static MPIException failure(String call, MessagingException cause, Communicator communicator) {
    MPIException failure = new MPIException(Errors.message(call, cause));
    failure.initCause(cause);
    Errors.abortIfFatal(failure, communicator);
    return failure;
  }

  /** Runs a call that has no communicator. */
  static <T> T run(String call, Supplier<T> body) {
    try {
      return body.get();
    } catch (MessagingException e) {
      throw failure(call, e, null);
    }
  }

  /** Gives what was received the type that the program expects. Its own cast checks that. */
  @SuppressWarnings("unchecked")
  static <T> T cast(Object received) {
    return (T) received;
  }

  /** Returns an argument, or fails the call if it is null. */
  static <T> T given(String call, String name, T value) {
    if (value == null) {
      throw failure(call, name + " is null; pass a value");
    }
    return value;
  }
}
