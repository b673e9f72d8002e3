package mpi;

import java.io.PrintStream;
import java.io.PrintWriter;
import mpjdev.MPJDevException;
import sysvdev.engine.StackTrace;

/** A failed call. It is unchecked, and names the rank, the call, the values and the remedy. */
public class MPIException extends MPJDevException {
  private static final long serialVersionUID = 1;

  /** Creates an exception without a message. */
  public MPIException() {}

  /**
   * Creates an exception with a message.
   *
   * @param message what went wrong
   */
  public MPIException(String message) {
    super(message);
  }

  /**
   * Creates an exception that wraps another.
   *
   * @param cause the exception that led to this one
   */
  public MPIException(Throwable cause) {
    super(cause);
  }

  /**
   * Prints the program's frames, and the causes that add something.
   *
   * @param stream where to print
   */
  @Override
  public void printStackTrace(PrintStream stream) {
    stream.print(StackTrace.of(this));
  }

  /**
   * Prints the program's frames, and the causes that add something.
   *
   * @param writer where to print
   */
  @Override
  public void printStackTrace(PrintWriter writer) {
    writer.print(StackTrace.of(this));
    writer.flush();
  }
}
