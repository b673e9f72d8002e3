package sysvdev.engine;

/** An interrupt has ended a wait. The thread's flag stays set, and no message is lost. */
public final class WaitInterruptedException extends MessagingException {
  private static final long serialVersionUID = 1;

  /**
   * Creates the exception.
   *
   * @param message what happened
   */
  public WaitInterruptedException(String message) {
    super(message);
  }
}
