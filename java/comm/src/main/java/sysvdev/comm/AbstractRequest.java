package sysvdev.comm;

import sysvdev.engine.Endpoint;
import sysvdev.engine.Envelope;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.WaitInterruptedException;

/**
 * A send or receive under way. It is active until a wait or test returns its status. An API's
 * request extends it, so that a request is one object. {@link Requests} works on arrays of them.
 *
 * @param <S> the API's status
 */
public abstract class AbstractRequest<S> {
  /** The ticket of a request that is not active. */
  protected static final long INACTIVE = -1;

  /** Null in a request that is never active. */
  final Communicator comm;

  long ticket;

  /** Where a receive goes; the datatype is null in a send. */
  AbstractDatatype type;

  Object buffer;
  int offset;
  private int count;

  /** Null, a task, the envelope that the endpoint will fill in, or a status yet to be returned. */
  private Object result;

  /** Set before the endpoint is told, since another thread may be waiting. */
  private boolean isCancelAsked;

  /** Creates the request of a send from its ticket, or with {@link #INACTIVE} an inactive one. */
  protected AbstractRequest(Communicator comm, long ticket) {
    this.comm = comm;
    this.ticket = ticket;
  }

  /** Creates the request of work on another thread, which cannot be cancelled. */
  protected AbstractRequest(Communicator comm, ThreadTask task) {
    this(comm, task.ticket);
    result = task;
  }

  /** Creates the request of a receive, which {@link #startReceive} then starts. */
  protected AbstractRequest(
      Communicator comm, Object buffer, int offset, int count, AbstractDatatype type) {
    this.comm = comm;
    this.buffer = buffer;
    this.offset = offset;
    this.count = count;
    this.type = type;
  }

  /** Returns the API's factory, which is a constant. */
  protected abstract StatusFactory<S> statuses();

  /** Returns an inactive request of the same API. */
  protected abstract AbstractRequest<S> newInactive(Communicator communicator);

  /**
   * Returns what a call throws when a request on the communicator fails. The request makes it,
   * since the caller cannot tell which request of an array failed, and so whose handler applies.
   */
  protected abstract RuntimeException failure(
      String call, MessagingException cause, Communicator communicator);

  final RuntimeException failure(String call, MessagingException cause) {
    return failure(call, cause, comm);
  }

  /**
   * Takes the result of {@link Channel#tryIrecv}, and starts the receive if that was refused. It
   * throws {@link MessagingException}, like the calls of a channel.
   */
  protected final void startReceive(long tried, int source, int tag) {
    ticket = tried == Endpoint.REFUSED ? startIntoEnvelope(comm.sender(source, tag), tag) : tried;
  }

  private long startIntoEnvelope(int sender, int tag) {
    Items.checkWritable(buffer, offset, count, type);
    Envelope envelope = new Envelope();
    Endpoint endpoint = comm.endpoint;
    int context = comm.context;
    // With no room, the endpoint keeps an encoded message whatever its length.
    long started =
        type.primitive
            ? endpoint.irecvInto(envelope, buffer, offset, count, type.layout, sender, tag, context)
            : endpoint.irecvInto(envelope, null, 0, 0, Channel.ENCODED, sender, tag, context);
    result = envelope;
    return started;
  }

  /** Makes an inactive request that of a send that has been started. */
  final void restartAsSend(long started) {
    isCancelAsked = false;
    ticket = started;
  }

  /** Starts a receive with an inactive request. */
  final void restartAsReceive(Items items, int source, int tag) {
    buffer = items.buffer();
    offset = items.offset();
    count = items.count();
    type = items.type();
    isCancelAsked = false;
    startReceive(comm.tryIrecv(buffer, offset, count, type, source, tag), source, tag);
  }

  /** Tells whether the endpoint has filled in the envelope. */
  final boolean hasResult() {
    return result instanceof Envelope envelope && !envelope.cancelled();
  }

  /** Tells whether the request has been started, and neither completed nor freed. */
  protected final boolean isActive() {
    return ticket != INACTIVE;
  }

  /** Completes the request if that needs no wait, and otherwise returns null. */
  protected final S test(String call) {
    Envelope envelope = Envelope.UNREAD;
    try {
      if (ticket > Endpoint.DONE) {
        envelope = endpoint().poll(ticket, buffer, offset, type == null ? null : type.layout);
      }
    } catch (MessagingException e) {
      throw failure(call, e);
    }
    if (envelope == null || envelope == Envelope.UNREAD) {
      return envelope == null ? null : complete(call);
    }
    deactivate();
    return comm.delivered(envelope, type, statuses());
  }

  /**
   * Waits for the request and returns its status, which is empty if it is inactive. An interrupt
   * ends the wait with an exception, and leaves the request active.
   */
  protected final S complete(String call) {
    if (ticket == INACTIVE) {
      return statuses().empty();
    }
    boolean isEnded = true;
    try {
      return await(comm.inOpenSession());
    } catch (MessagingException e) {
      isEnded = !(e instanceof WaitInterruptedException);
      throw failure(call, e);
    } finally {
      if (isEnded) {
        deactivate();
      }
    }
  }

  private S await(Channel channel) {
    if (ticket == Endpoint.DONE) {
      return statusWhenDone();
    }
    if (type == null) {
      boolean isCancelled = channel.endpoint.await(ticket, true).cancelled();
      if (result instanceof ThreadTask task) {
        return task.status(statuses());
      }
      return isCancelled ? statuses().ofCancelled() : statuses().empty();
    }
    Object target = buffer;
    Object filled = result;
    Envelope envelope = channel.endpoint.await(ticket, target, offset, count, type.layout, true);
    if (type.primitive && envelope.delivered()) {
      return channel.delivered(envelope, type, statuses());
    }
    if (envelope.cancelled() && filled != null) {
      envelope = (Envelope) filled;
    }
    if (envelope.cancelled() && !isCancelAsked) {
      throw new MessagingException(
          ErrorClass.REQUEST,
          "the request has already been waited for; wait for a request once, on one thread");
    }
    return channel.finish(envelope, target, offset, count, type, statuses());
  }

  /** Makes a completed request active again, so that the next wait returns the status. */
  protected final void restore(S status) {
    ticket = Endpoint.DONE;
    result = status;
  }

  @SuppressWarnings("unchecked") // Only restore stores anything but an envelope.
  private S statusWhenDone() {
    if (result != null && !(result instanceof Envelope)) {
      return (S) result;
    }
    return type == null ? statuses().empty() : statuses().ofProcNull();
  }

  /** Withdraws the send or receive if it still can be. The request must yet be completed. */
  protected final void cancelTransfer(String call) {
    long pending = ticket;
    try {
      if (pending > Endpoint.DONE && !(result instanceof ThreadTask)) {
        isCancelAsked = true;
        endpoint().cancel(pending);
      }
    } catch (MessagingException e) {
      throw failure(call, e);
    }
  }

  /** Gives up the request. A send is still delivered, and a receive still fills its buffer. */
  protected final void freeHandle(String call) {
    try {
      if (ticket > Endpoint.DONE && type != null && !type.primitive) {
        FreedReceives.add(copy(), call);
      } else if (ticket > Endpoint.DONE && comm.session.open) {
        endpoint().free(ticket, buffer, offset, count, type == null ? null : type.layout);
      }
    } catch (MessagingException e) {
      throw failure(call, e);
    }
    deactivate();
  }

  private AbstractRequest<S> copy() {
    AbstractRequest<S> copy = newInactive(comm);
    copy.buffer = buffer;
    copy.offset = offset;
    copy.count = count;
    copy.type = type;
    copy.result = result;
    copy.isCancelAsked = isCancelAsked;
    copy.ticket = ticket;
    return copy;
  }

  final Endpoint endpoint() {
    return comm.inOpenSession().endpoint;
  }

  final void deactivate() {
    ticket = INACTIVE;
    buffer = null;
    if (result != null) {
      result = null;
    }
  }
}
