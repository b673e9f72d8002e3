package mpjbuf;

/** A {@link Buffer} was read while being written, or the reverse, or outside a section. */
public class WrongStateException extends BufferException {
  private static final long serialVersionUID = 1;

  /** Creates an exception without a message. */
  public WrongStateException() {}

  /**
   * Creates an exception with a message.
   *
   * @param message what went wrong
   */
  public WrongStateException(String message) {
    super(message);
  }
}
