package mpjbuf;

/** A read or write that does not fit the state or the contents of a {@link Buffer}. */
public class BufferException extends Exception {
  private static final long serialVersionUID = 1;

  /** Creates an exception without a message. */
  public BufferException() {}

  /**
   * Creates an exception with a message.
   *
   * @param message what went wrong
   */
  public BufferException(String message) {
    super(message);
  }

  /**
   * Creates an exception with a message and a cause.
   *
   * @param message what went wrong
   * @param cause the exception that led to this one
   */
  public BufferException(String message, Throwable cause) {
    super(message, cause);
  }
}
