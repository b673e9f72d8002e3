package sysvdev.engine;

/** A call that could not be carried out. The message gives the values and the remedy. */
public class MessagingException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /**
   * Creates the exception.
   *
   * @param message what went wrong and what to do about it
   */
  public MessagingException(String message) {
    super(message);
  }
}
