package sysvdev;

/**
 * Ends several receives of a few words in one native call. Add them, call {@link #await}, and
 * {@link #deliver} each that it has ended, all on one thread and with no other call between.
 */
public final class Run {
  private final Endpoint endpoint;
  private final Mailbox mailbox;
  private int length;

  /**
   * Starts an empty run.
   *
   * @param endpoint the endpoint that started the receives
   */
  public Run(Endpoint endpoint) {
    this.endpoint = endpoint;
    mailbox = endpoint.mailbox();
  }

  /**
   * Offers a request.
   *
   * @param ticket any ticket
   * @return false if the run is full, or the request is not a receive that suits it
   */
  public boolean add(long ticket) {
    if (length == Mailbox.RESULTS || !Endpoint.isTiny(ticket)) {
      return false;
    }
    mailbox.setWord(length++, Mailbox.TICKET, ticket);
    return true;
  }

  /**
   * Ends the receives, as far as their messages come at once and without fault.
   *
   * @return how many it has ended, which may be 0
   */
  public int await() {
    return length < 2 ? 0 : endpoint.collectRun(endpoint.handle, mailbox.address, length);
  }

  /**
   * Copies the message of a receive that has ended into its buffer.
   *
   * @param nth the receive's place in the run
   * @param buffer its buffer
   * @param offset its offset
   * @param layout its layout
   * @return the thread's envelope, which tells that it was delivered
   */
  public Envelope deliver(int nth, Object buffer, int offset, Layout layout) {
    return mailbox.envelope.read(nth).deliver(nth, buffer, offset, layout);
  }
}
