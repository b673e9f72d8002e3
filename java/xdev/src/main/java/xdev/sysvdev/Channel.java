package xdev.sysvdev;

import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.util.UUID;
import mpjbuf.Buffer;
import mpjbuf.NIOBuffer;
import mpjdev.Status;
import sysvdev.engine.Element;
import sysvdev.engine.Endpoint;
import sysvdev.engine.Envelope;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;
import sysvdev.engine.StackTrace;
import xdev.Device;
import xdev.ProcessID;
import xdev.XDevException;

/** Adapts the endpoint of one Init to MPJ Express's types. Both use the same value for ANY_TAG. */
final class Channel {
  private static final Layout STATIC = Layout.of(Element.BYTE);
  private static final Layout JOINED = Layout.of(Element.OBJECT);

  final Endpoint endpoint;
  final int rank;
  final Outstanding outstanding;
  private final ProcessID[] ids;

  Channel(Endpoint endpoint) {
    this.endpoint = endpoint;
    rank = endpoint.rank();
    outstanding = new Outstanding(endpoint);
    ids = new ProcessID[endpoint.size()];
    for (int peer = 0; peer < ids.length; peer++) {
      ids[peer] = new ProcessID(endpoint.id(peer));
    }
  }

  ProcessID[] ids() {
    return ids.clone();
  }

  ProcessID self() {
    return ids[rank];
  }

  void close() {
    outstanding.close();
    endpoint.close();
  }

  /** Returns the ticket, unless the send is blocking. The buffer is not used afterwards. */
  long send(
      Buffer buffer, ProcessID to, int tag, int context, boolean synchronous, boolean blocking) {
    int destination = rankOf(to);
    ByteBuffer memory = Wire.memory(buffer);
    long immediate = Wire.immediate(buffer, memory);
    Object data = memory;
    int offset = buffer.offset();
    int length = buffer.getSize();
    Layout layout = STATIC;
    if (buffer.getDynamicBuffer() != null) {
      byte[] joined = Wire.join(buffer, memory);
      data = joined;
      offset = 0;
      length = joined.length;
      layout = JOINED;
    }
    // A buffered send's memory is not from the pool.
    if (!blocking && buffer.getStaticBuffer().getClass() == NIOBuffer.class) {
      PendingBsends.prune();
    }
    int mode = (blocking ? 0 : Endpoint.NON_BLOCKING) | (synchronous ? Endpoint.SYNCHRONOUS : 0);
    return endpoint.send(data, offset, length, layout, destination, tag, context, immediate, mode);
  }

  Status recv(Buffer buffer, ProcessID from, int tag, int context) {
    Envelope envelope = endpoint.recv(Wire.memory(buffer), buffer.offset(), Wire.room(buffer),
        STATIC, sourceOf(from), tag, context, true);
    return accept(envelope, buffer, blankStatus(tag));
  }

  long irecv(Buffer buffer, ProcessID from, int tag, int context) {
    return endpoint.irecv(Wire.memory(buffer), buffer.offset(), Wire.room(buffer),
        STATIC, sourceOf(from), tag, context);
  }

  /** Unlike a receive after a probe, this cannot block if another thread takes the message. */
  Status recvIfArrived(Buffer buffer, ProcessID from, int tag, int context) {
    long ticket = irecv(buffer, from, tag, context);
    return endpoint.cancel(ticket)
        ? null
        : accept(endpoint.await(ticket, false), buffer, blankStatus(tag));
  }

  Status probe(ProcessID from, int tag, int context, boolean block) {
    Envelope envelope = endpoint.probe(sourceOf(from), tag, context, block);
    return envelope == null ? null : describe(envelope, blankStatus(tag));
  }

  /** Makes the request of a ticket. {@code target} is null for a send. */
  SysVRequest track(long ticket, Buffer target, Status status) {
    SysVRequest request = new SysVRequest(this, ticket, target, status);
    outstanding.add(request.entry);
    return request;
  }

  /** Makes a received message the content of the buffer. */
  Status accept(Envelope envelope, Buffer buffer, Status status) {
    describe(envelope, status);
    if (envelope.delivered()) {
      buffer.setSize((int) envelope.bytes());
      buffer.setDynamicBuffer(null);
      return status;
    }
    byte[] joined = envelope.payload();
    long length = joined == null ? envelope.bytes() : Wire.staticLength(joined);
    if (joined == null || length > Wire.room(buffer)) {
      throw new MessagingException("the message from rank " + envelope.source() + " with tag "
          + status.tag + " is too long: its " + status.numEls + " elements take " + length
          + " bytes, and the buffer holds " + Wire.room(buffer)
          + "; receive with a larger count, which Probe tells");
    }
    Wire.split(joined, buffer);
    return status;
  }

  static Status blankStatus(int tag) {
    return new Status((UUID) null, tag, -1);
  }

  XDevException failure(String call, MessagingException cause) {
    return exception("rank " + rank + ": " + call + ": " + cause.getMessage(), cause);
  }

  static XDevException exception(String message, RuntimeException cause) {
    XDevException exception = new Failure(message);
    exception.initCause(cause);
    return exception;
  }

  /** MPJ Express prints a device's exception before it throws its own, so this one is brief. */
  private static final class Failure extends XDevException {
    private static final long serialVersionUID = 1;

    Failure(String message) {
      super(message);
    }

    @Override
    public void printStackTrace(PrintStream stream) {
      stream.print(StackTrace.of(this));
    }

    @Override
    public String toString() {
      return XDevException.class.getName() + ": " + getMessage();
    }
  }

  private Status describe(Envelope envelope, Status status) {
    long immediate = envelope.immediate();
    status.srcID = endpoint.id(envelope.source());
    status.tag = envelope.tag();
    status.type = Wire.type(immediate);
    status.numEls = Wire.count(immediate);
    return status;
  }

  private int sourceOf(ProcessID id) {
    return id != null && Device.ANY_SRC.uuid().equals(id.uuid()) ? Endpoint.ANY : rankOf(id);
  }

  private int rankOf(ProcessID id) {
    UUID uuid = id == null ? null : id.uuid();
    int peer = uuid == null ? -1 : endpoint.rankOf(uuid);
    if (peer < 0) {
      throw new MessagingException("no rank has the id " + uuid
          + "; use an id, or a communicator, from the latest Init");
    }
    return peer;
  }
}
