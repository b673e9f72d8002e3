package sysvdev.engine;

/** A call that could not be carried out. The message gives the values and the remedy. */
public class MessagingException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorClass errorClass;

  /**
   * Creates an exception of class OTHER.
   *
   * @param message what went wrong and what to do about it
   */
  public MessagingException(String message) {
    this(ErrorClass.OTHER, message);
  }

  /**
   * Creates the exception.
   *
   * @param errorClass the kind of error
   * @param message what went wrong and what to do about it
   */
  public MessagingException(ErrorClass errorClass, String message) {
    super(message);
    this.errorClass = errorClass;
  }

  /** For the native library, which passes the message first. */
  private MessagingException(String message, ErrorClass errorClass) {
    this(errorClass, message);
  }

  /**
   * Tells the kind of error.
   *
   * @return its class
   */
  public ErrorClass errorClass() {
    return errorClass;
  }
}
