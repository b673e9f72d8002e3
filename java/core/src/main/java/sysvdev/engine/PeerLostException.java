package sysvdev.engine;

/** A call needed a rank that has died. The fault lies with that rank, not with the caller. */
public final class PeerLostException extends MessagingException {
  private static final long serialVersionUID = 1;

  /**
   * Creates the exception.
   *
   * @param message which rank was lost, and how
   */
  public PeerLostException(String message) {
    super(message);
  }
}
