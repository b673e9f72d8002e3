package mpjbuf;

/** An array is of another type than the section of the {@link Buffer}. */
public class TypeMismatchException extends BufferException {
  private static final long serialVersionUID = 1;

  /** Creates an exception without a message. */
  public TypeMismatchException() {}

  /**
   * Creates an exception with a message.
   *
   * @param message what went wrong
   */
  public TypeMismatchException(String message) {
    super(message);
  }
}
