package mpjbuf;

/** An argument does not suit a {@link Buffer}. Unlike its namesake in java.lang, it is checked. */
public class IllegalArgumentException extends BufferException {
  private static final long serialVersionUID = 1;

  /** Creates an exception without a message. */
  public IllegalArgumentException() {}

  /**
   * Creates an exception with a message.
   *
   * @param message what went wrong
   */
  public IllegalArgumentException(String message) {
    super(message);
  }
}
