package sysvdev.engine;

import static sysvdev.engine.Protocol.TICKET_WORD;

/**
 * Ends several receives of a few words in one native call. Add them, call {@link #await}, and
 * {@link #deliver} each that it has ended, all on one thread and with no other call between.
 */
public final class RecvBatch {
  private final Endpoint endpoint;
  private final Staging staging;
  private int length;

  /**
   * Starts an empty batch.
   *
   * @param endpoint the endpoint that started the receives
   */
  public RecvBatch(Endpoint endpoint) {
    this.endpoint = endpoint;
    staging = endpoint.staging();
  }

  /**
   * Offers a request.
   *
   * @param ticket any ticket
   * @return false if the batch is full, or the request is not a receive that suits it
   */
  public boolean add(long ticket) {
    if (staging == null || length == Staging.RESULTS || !Endpoint.isTiny(ticket)) {
      return false;
    }
    staging.setWord(length++, TICKET_WORD, ticket);
    return true;
  }

  /**
   * Ends the receives, as far as their messages come at once and without fault.
   *
   * @return how many it has ended, which may be 0
   */
  public int await() {
    return length < 2 ? 0 : endpoint.awaitBatch(endpoint.handle, staging.address, length);
  }

  /**
   * Copies the message of a receive that has ended into its buffer.
   *
   * @param nth the receive's place in the batch
   * @param buffer its buffer
   * @param offset its offset
   * @param layout its layout
   * @return the thread's envelope, which tells that it was delivered
   */
  public Envelope deliver(int nth, Object buffer, int offset, Layout layout) {
    return staging.envelope.read(staging, nth, null).deliver(staging, nth, buffer, offset, layout);
  }
}
