package sysvdev.comm;

import java.util.function.LongSupplier;
import sysvdev.engine.Element;
import sysvdev.engine.Endpoint;
import sysvdev.engine.MessagingException;

/**
 * Work for another thread, with a ticket that a request can wait for. The ticket is that of a
 * synchronous send to the rank itself, which the thread receives when it is done.
 */
public final class ThreadTask implements Runnable {
  private static final AbstractDatatype NOTHING = Datatypes.of(Element.BYTE);

  final long ticket;
  private final Communicator on;
  private final int tag;
  private LongSupplier work;
  private volatile long bytes;
  private volatile Throwable failure;
  private volatile boolean isTold;

  /** No other message may have the tag on that communicator. The work gives its length in bytes. */
  public ThreadTask(Communicator on, int tag, LongSupplier work) {
    this.on = on;
    this.tag = tag;
    this.work = work;
    ticket = on.isend(SendMode.SYNCHRONOUS, null, 0, 0, NOTHING, on.rank(), tag);
  }

  @Override
  public void run() {
    try {
      bytes = work.getAsLong();
    } catch (RuntimeException | Error e) {
      failure = e;
    }
    work = null;
    if (on.session.open) {
      on.recv(null, 0, 0, NOTHING, on.rank(), tag, false, ElementCount.FACTORY);
    }
  }

  /** Waits where the deadlock report sees it. This is for a task that has no request. */
  public void await() {
    on.endpoint.await(ticket, false);
  }

  /** Tells whether the work has failed, and {@link #result} has not yet said so. */
  public boolean hasUntoldFailure() {
    return failure != null && !isTold;
  }

  /** Returns what the finished work gave, or throws what it threw. */
  public long result() {
    Throwable thrown = failure;
    isTold = true;
    if (thrown instanceof MessagingException e) {
      throw e;
    } else if (thrown != null) {
      MessagingException e = new MessagingException(thrown + "; see the cause");
      e.initCause(thrown);
      throw e;
    }
    return bytes;
  }

  <S> S status(StatusFactory<S> statuses) {
    long length = result();
    return statuses.ofMessage(Endpoint.ANY, null, Endpoint.ANY, Element.BYTE, length, length, 1);
  }
}
