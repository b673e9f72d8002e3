package mpjdev;

import xdev.XDevException;

/** An ancestor of {@code mpi.MPIException}, for programs that catch it by this name. */
public class MPJDevException extends XDevException {
  private static final long serialVersionUID = 1;

  /** Creates an exception without a message. */
  public MPJDevException() {}

  /**
   * Creates an exception with a message.
   *
   * @param message what went wrong
   */
  public MPJDevException(String message) {
    super(message);
  }

  /**
   * Creates an exception that wraps another.
   *
   * @param cause the exception that led to this one
   */
  public MPJDevException(Throwable cause) {
    super(cause);
  }
}
