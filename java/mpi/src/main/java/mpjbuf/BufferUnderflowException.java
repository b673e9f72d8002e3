package mpjbuf;

/** A {@link Buffer} has no further section to read. */
public class BufferUnderflowException extends BufferException {
  private static final long serialVersionUID = 1;

  /** Creates an exception without a message. */
  public BufferUnderflowException() {}

  /**
   * Creates an exception with a message.
   *
   * @param message what went wrong
   */
  public BufferUnderflowException(String message) {
    super(message);
  }
}
