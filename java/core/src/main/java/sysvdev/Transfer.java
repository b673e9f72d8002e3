package sysvdev;

/**
 * A send or receive under way, to pass to the {@link Endpoint} that started it. A send that nobody
 * waits for is still delivered and holds no memory afterwards.
 */
public final class Transfer {
  /** A send that was complete when it returned. */
  static final Transfer DONE = new Transfer(0, null, 0, null);

  final long ticket;

  /** Where a small receive's payload goes when it is awaited; null for other transfers. */
  final Object array;

  final int index;
  final Element element;

  Transfer(long ticket, Object array, int index, Element element) {
    this.ticket = ticket;
    this.array = array;
    this.index = index;
    this.element = element;
  }
}
