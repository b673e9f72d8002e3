package sysvdev.comm;

import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** The arguments of a send or receive that can be started many times. */
public final class PersistentTransfer {
  /** Null in a receive. */
  private final SendMode mode;

  private final int peer;
  private final int tag;

  /** Null once the transfer is freed. */
  private Items items;

  private PersistentTransfer(SendMode mode, Items items, int peer, int tag) {
    this.mode = mode;
    this.items = items;
    this.peer = peer;
    this.tag = tag;
  }

  /** Checks the communicator and the arguments of a send. */
  public static PersistentTransfer ofSend(
      Communicator on, SendMode mode,
      Object buf, int offset, int count, AbstractDatatype type, int dest, int tag) {
    AbstractDatatype kept = Datatypes.retain(type);
    if (Communicator.usable(on).isDestination(dest, tag)) {
      Items.check(buf, offset, count, kept);
    }
    return new PersistentTransfer(mode, new Items(buf, offset, count, kept), dest, tag);
  }

  /** Checks the communicator and the arguments of a receive. */
  public static PersistentTransfer ofReceive(
      Communicator on,
      Object buf, int offset, int count, AbstractDatatype type, int source, int tag) {
    AbstractDatatype kept = Datatypes.retain(type);
    if (Communicator.usable(on).sender(source, tag) != Channel.PROC_NULL) {
      Items.checkWritable(buf, offset, count, kept);
    }
    return new PersistentTransfer(null, new Items(buf, offset, count, kept), source, tag);
  }

  /** Starts the transfer with its request, which is the same each time. */
  public void start(String call, AbstractRequest<?> request) {
    try {
      if (isFreed()) {
        throw new MessagingException(
            ErrorClass.REQUEST, "the request has been freed; free it after its last use");
      }
      if (request.isActive()) {
        throw new MessagingException(
            ErrorClass.REQUEST, "the request is still active; wait for it first");
      }
      Channel on = request.comm.inOpenSession();
      if (mode == null) {
        request.restartAsReceive(items, peer, tag);
      } else {
        request.restartAsSend(
            on.isend(mode, items.buffer(), items.offset(), items.count(), items.type(), peer, tag));
      }
    } catch (MessagingException e) {
      throw request.failure(call, e);
    }
  }

  /** Refuses later starts, and drops the buffer. */
  public void free() {
    items = null;
  }

  public boolean isFreed() {
    return items == null;
  }
}
