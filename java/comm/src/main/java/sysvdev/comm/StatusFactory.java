package sysvdev.comm;

import java.util.UUID;
import sysvdev.engine.Element;

/**
 * Makes an API's statuses, so that a receive allocates that one object and no other. Keep the
 * factory in a static final field: the JIT compiler then inlines it.
 *
 * @param <S> the API's status
 */
public interface StatusFactory<S> {
  /**
   * Describes a message.
   *
   * @param source the sender's rank in the communicator
   * @param id the sender's identity
   * @param tag the message's tag
   * @param element what the message was received as, or after a probe what it was sent as
   * @param bytes its length
   * @param elements the number of elements in it
   * @param itemSize the number of elements in an item of the receive's datatype; 1 after a probe
   */
  S ofMessage(
      int source, UUID id, int tag, Element element, long bytes, long elements, int itemSize);

  /** Describes a send, or a request that is not active. */
  S empty();

  /** Describes a receive from {@link Channel#PROC_NULL}. */
  S ofProcNull();

  /** Describes a request that was cancelled. */
  S ofCancelled();
}
