package mpjbuf;

/** MPJ Express throws this when a buffer is full. Here a {@link Buffer} grows instead. */
public class BufferOverflowException extends BufferException {
  private static final long serialVersionUID = 1;

  /** Creates an exception without a message. */
  public BufferOverflowException() {}

  /**
   * Creates an exception with a message.
   *
   * @param message what went wrong
   */
  public BufferOverflowException(String message) {
    super(message);
  }
}
