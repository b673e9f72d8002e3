package mpi;

import java.nio.Buffer;
import java.util.function.Supplier;
import sysvdev.comm.Communicator;
import sysvdev.comm.Errors;
import sysvdev.comm.Session;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.PeerLostException;

/** Turns what package {@code sysvdev.comm} throws into an {@link MPIException}. */
final class Calls {
  private Calls() {}

  /** Carries an exception of this API through code that may throw only unchecked ones. */
  static final class Carrier extends MessagingException {
    private static final long serialVersionUID = 1;

    final MPIException failure;

    Carrier(MPIException failure) {
      super(failure.getMessage());
      this.failure = failure;
    }
  }

  /** Applies a communicator's error handler, or with null that of COMM_WORLD. */
  static MPIException failure(String call, MessagingException cause, Communicator communicator) {
    return failure(call, cause, Errors.areFatal(communicator));
  }

  /** Applies the error handler of a window or a file. */
  static MPIException failure(String call, MessagingException cause, Errhandler handler) {
    return failure(call, cause, handler != MPI.ERRORS_RETURN);
  }

  private static MPIException failure(String call, MessagingException cause, boolean isFatal) {
    if (cause instanceof Carrier carrier) {
      return carrier.failure;
    }
    boolean isLoss = cause instanceof PeerLostException;
    if (!Session.isRunning()) {
      return new MPIException(0, Errors.message(call, cause), cause);
    }
    ErrorClass errorClass = isLoss ? ErrorClass.PROC_ABORTED : cause.errorClass();
    String message = "MPI_ERR_" + errorClass + ": " + Errors.message(call, cause);
    MPIException failure = new MPIException(codeOf(errorClass), message, cause);
    if (isFatal) {
      Errors.abort(failure);
    }
    return failure;
  }

  /** Applies the error handler of COMM_WORLD, as for groups and datatypes. */
  static MPIException failure(String call, MessagingException cause) {
    return failure(call, cause, (Communicator) null);
  }

  /** Runs a call that has no error handler of its own, between Init and Finalize. */
  static <T> T get(String call, Supplier<T> body) throws MPIException {
    try {
      Session.current();
      return body.get();
    } catch (MessagingException e) {
      throw failure(call, e);
    }
  }

  static void run(String call, Runnable body) throws MPIException {
    get(call, () -> {
      body.run();
      return null;
    });
  }

  /** Ends the job unless the handler is ERRORS_RETURN, which leaves the error to the program. */
  static void callErrhandler(Errhandler handler, int errorCode) {
    if (handler != MPI.ERRORS_RETURN) {
      String message = "the program has raised the error " + errorCode;
      Errors.abort(new MPIException(
          errorCode, Errors.message("callErrhandler", new MessagingException(message)), null));
    }
  }

  /** Returns an argument, or throws if it is null. */
  static <T> T given(String name, T value) {
    return given(ErrorClass.ARG, name, value);
  }

  static <T> T given(ErrorClass errorClass, String name, T value) {
    if (value == null) {
      throw new MessagingException(errorClass, name + " is null; pass a value");
    }
    return value;
  }

  /** Returns the buffer of a non-blocking call. Null and arrays are for the call to judge. */
  static <T> T direct(T buffer) {
    if (buffer instanceof Buffer nio && !nio.isDirect()) {
      throw new IllegalArgumentException(
          "rank " + Session.rank() + ": this call needs a direct buffer, and " + buffer
              + " is on the heap; make it with MPI.newIntBuffer or one of its siblings");
    }
    return buffer;
  }

  private static int codeOf(ErrorClass errorClass) {
    return switch (errorClass) {
      case RMA_RANGE -> 68;
      case RMA_ATTACH -> 69;
      case RMA_FLAVOR -> 70;
      case PROC_ABORTED -> MPI.ERR_PROC_ABORTED;
      default -> errorClass.ordinal() + 1;
    };
  }
}
