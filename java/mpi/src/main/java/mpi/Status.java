package mpi;

import java.util.UUID;
import mpjbuf.Type;
import sysvdev.codec.Packet;
import sysvdev.engine.Element;
import sysvdev.engine.Endpoint;
import sysvdev.engine.MessagingException;

/** What a receive, probe or request found. Its fields include {@code source} and {@code tag}. */
public class Status extends mpjdev.Status implements Freeable {
  static final int UNDEFINED = -1;

  private boolean cancelled;

  /** Creates a status that describes no message. */
  public Status() {}

  /** Copies a status. */
  public Status(mpjdev.Status status) {
    this(status.source, status.tag);
    index = status.index;
    count = status.count;
    countInBytes = status.countInBytes;
    numEls = status.numEls;
    type = status.type;
    srcID = status.srcID;
    cancelled = status instanceof Status full && full.cancelled;
  }

  Status(int source, int tag) {
    this.source = source;
    this.tag = tag;
    index = UNDEFINED;
  }

  /** Takes values that are ready, since stores right after an allocation need no GC barrier. */
  static Status of(
      int source, UUID id, int tag, Type type, long bytes, long elements, int itemSize) {
    int countInBytes = orUndefined(bytes);
    int numEls = orUndefined(elements);
    int count = itemSize == 1 ? numEls : items(elements, itemSize);
    Status status = new Status(source, tag);
    status.srcID = id;
    status.type = type;
    status.countInBytes = countInBytes;
    status.numEls = numEls;
    status.count = count;
    return status;
  }

  static Status empty() {
    return new Status(Endpoint.ANY, Endpoint.ANY);
  }

  static Status ofNobody() {
    return new Status(Channel.PROC_NULL, Endpoint.ANY);
  }

  static Status ofCancelled() {
    Status status = empty();
    status.cancelled = true;
    return status;
  }

  static int orUndefined(long value) {
    return value == (int) value ? (int) value : UNDEFINED;
  }

  /** Gives the status of the same message in other units. */
  Status measured(Type of, long elements, int itemSize) {
    return of(source, srcID, tag, of, countInBytes, elements, itemSize);
  }

  private static int items(long elements, int itemSize) {
    if (elements == 0) {
      return 0;
    }
    return elements < 0 || itemSize == 0 || elements % itemSize != 0
        ? UNDEFINED
        : orUndefined(elements / itemSize);
  }

  /** Returns the number of items in the message, or {@link MPI#UNDEFINED} if it is not whole. */
  public int Get_count(Datatype datatype) throws MPIException {
    return items(elements("Get_count", datatype), datatype.size);
  }

  /** Returns the number of the datatype's base elements in the message. */
  public int Get_elements(Datatype datatype) throws MPIException {
    return elements("Get_elements", datatype);
  }

  private int elements(String call, Datatype datatype) {
    try {
      Element wanted = Datatype.check(datatype).element;
      if (type == null || type == datatype.bufferType || numEls == 0) {
        return numEls;
      }
      if (wanted == Element.PACKED || wanted == Element.BYTE) {
        return countInBytes;
      }
      if (type == Type.UNDEFINED) {
        return wanted == Element.OBJECT ? UNDEFINED : items(countInBytes, wanted.bytes());
      }
      throw new MessagingException(
          "the message is of " + Packet.elementOf(type.getCode()) + ", but the datatype of "
              + wanted + "; pass the datatype that was sent");
    } catch (MessagingException e) {
      throw Calls.failure(call, e, null);
    }
  }

  /** Tells whether {@link Request#Cancel} withdrew the request, so that no message was passed. */
  public boolean Test_cancelled() throws MPIException {
    return cancelled;
  }

  /** Exists for programs that call it; a status holds nothing to release. */
  @Override
  public void free() {}
}
