package sysvdev.comm;

import java.util.ArrayDeque;
import java.util.Queue;
import sysvdev.engine.Endpoint;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/**
 * Tracks the use of the buffer attached for buffered sends. The endpoint holds the copies, so only
 * the buffer's size matters: it bounds the buffered messages that have not yet left this rank.
 */
public final class BufferedSends {
  private static final int DETACHED = -1;

  private final Endpoint endpoint;
  private final Queue<Pending> pending = new ArrayDeque<>();
  private int capacity = DETACHED;
  private long used;

  /** Messages up to this length need no room. */
  private int exempt = -1;

  private record Pending(long ticket, long bytes) {}

  BufferedSends(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  public synchronized void attach(int bytes) {
    capacity = bytes;
  }

  /** Lets messages of up to so many bytes go even if no buffer is attached. */
  public synchronized void exemptUpTo(int bytes) {
    exempt = bytes;
  }

  public void detach() {
    attach(DETACHED);
    drain(0);
  }

  /** Waits for earlier messages to make room; they leave whether or not they are received. */
  void admit(long bytes) {
    synchronized (this) {
      if (bytes <= exempt && bytes > capacity) {
        return;
      }
      if (capacity == DETACHED) {
        throw new MessagingException(
            ErrorClass.BUFFER,
            "no buffer is attached; call MPI.Buffer_attach or MPI.attachBuffer first");
      }
      if (bytes > capacity) {
        throw new MessagingException(
            ErrorClass.BUFFER,
            "the message takes " + bytes + " bytes, but the attached buffer has " + capacity
                + "; attach one with the packed size plus MPI.BSEND_OVERHEAD for each message");
      }
    }
    drain(bytes);
  }

  void add(long ticket, long bytes) {
    if (!endpoint.test(ticket)) {
      synchronized (this) {
        if (bytes <= capacity) {
          pending.add(new Pending(ticket, bytes));
          used += bytes;
        }
      }
    }
  }

  private void drain(long wanted) {
    for (Pending oldest = evict(wanted); oldest != null; oldest = evict(wanted)) {
      endpoint.await(oldest.ticket, false);
    }
  }

  /** Removes and returns the oldest send if it is complete or its room is needed. */
  private synchronized Pending evict(long wanted) {
    Pending oldest = pending.peek();
    if (oldest == null || used + wanted <= capacity && !endpoint.test(oldest.ticket)) {
      return null;
    }
    used -= oldest.bytes;
    return pending.remove();
  }
}
