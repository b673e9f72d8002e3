package mpi;

import java.util.UUID;
import mpjbuf.Type;
import sysvdev.codec.Packet;
import sysvdev.comm.Channel;
import sysvdev.comm.Counts;
import sysvdev.comm.StatusFactory;
import sysvdev.engine.Element;
import sysvdev.engine.Endpoint;

/** Fills in the fields of a {@link Status}. */
final class Statuses implements StatusFactory<Status> {
  static final Statuses FACTORY = new Statuses();

  private Statuses() {}

  static Type typeOf(Element element) {
    return element == Element.PACKED ? Type.UNDEFINED : Type.getType(element.ordinal());
  }

  static Element elementOf(Type type) {
    return type == Type.UNDEFINED ? Element.PACKED : Packet.elementOf(type.getCode());
  }

  @Override
  public Status ofMessage(
      int source, UUID id, int tag, Element element, long bytes, long elements, int itemSize) {
    // The values come first, since stores right after an allocation need no GC barrier.
    Type type = typeOf(element);
    int countInBytes = Counts.orUndefined(bytes);
    int numEls = Counts.orUndefined(elements);
    int count = itemSize == 1 ? numEls : Counts.items(elements, itemSize);
    Status status = new Status(source, tag);
    status.srcID = id;
    status.type = type;
    status.countInBytes = countInBytes;
    status.numEls = numEls;
    status.count = count;
    return status;
  }

  @Override
  public Status empty() {
    return new Status(Endpoint.ANY, Endpoint.ANY);
  }

  @Override
  public Status ofProcNull() {
    return new Status(Channel.PROC_NULL, Endpoint.ANY);
  }

  @Override
  public Status ofCancelled() {
    Status status = empty();
    status.cancelled = true;
    return status;
  }
}
