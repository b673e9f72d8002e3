package xdev;

/** An ancestor of {@code mpi.MPIException}, for programs that catch it by this name. */
public class XDevException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Creates an exception without a message. */
  public XDevException() {}

  /**
   * Creates an exception with a message.
   *
   * @param message what went wrong
   */
  public XDevException(String message) {
    super(message);
  }

  /**
   * Creates an exception that wraps another.
   *
   * @param cause the exception that led to this one
   */
  public XDevException(Throwable cause) {
    super(cause);
  }
}
