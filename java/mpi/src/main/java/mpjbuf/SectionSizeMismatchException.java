package mpjbuf;

/** More or fewer elements were read from a {@link Buffer} than its section has. */
public class SectionSizeMismatchException extends BufferException {
  private static final long serialVersionUID = 1;

  /** Creates an exception without a message. */
  public SectionSizeMismatchException() {}

  /**
   * Creates an exception with a message.
   *
   * @param message what went wrong
   */
  public SectionSizeMismatchException(String message) {
    super(message);
  }
}
