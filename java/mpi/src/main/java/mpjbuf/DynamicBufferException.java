package mpjbuf;

/** The objects of a {@link Buffer} cannot be serialized or deserialized. */
public class DynamicBufferException extends BufferException {
  private static final long serialVersionUID = 1;

  /**
   * Creates an exception with a message and a cause.
   *
   * @param message what went wrong
   * @param cause the exception that led to this one
   */
  public DynamicBufferException(String message, Throwable cause) {
    super(message, cause);
  }
}
