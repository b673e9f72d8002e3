package sysvdev.comm;

import java.util.UUID;
import sysvdev.codec.Packet;
import sysvdev.codec.PacketHolder;
import sysvdev.engine.Element;
import sysvdev.engine.Envelope;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/**
 * A message that was probed, or that the endpoint did not put in the program's buffer: objects,
 * packed data, and messages that do not suit their receive. It copies the thread's envelope, since
 * decoding objects runs the program's code, which may overwrite that.
 */
record Message(int source, UUID id, int tag, Element element, long bytes, long elements) {
  static Message of(Channel channel, Envelope envelope) {
    Element element = envelope.element();
    long bytes = envelope.bytes() - (element == Element.PACKED ? envelope.immediate() : 0);
    long elements = element == Element.OBJECT ? envelope.immediate() : bytes / element.bytes();
    int sender = envelope.source();
    return new Message(
        channel.team.rankOf(sender), channel.endpoint.id(sender), envelope.tag(),
        element, bytes, elements);
  }

  <S> S status(StatusFactory<S> statuses) {
    return statuses.ofMessage(source, id, tag, element, bytes, elements, 1);
  }

  /** Takes the payload from the envelope and stores it in the items, or throws why it cannot. */
  <S> S deliver(Envelope envelope, Items items, StatusFactory<S> statuses) {
    Element wanted = items.type().element;
    byte[] payload = envelope.bytes() == 0 ? new byte[0] : envelope.payload();
    boolean packed = element == Element.PACKED || wanted == Element.PACKED;
    if (element != wanted && !packed && envelope.bytes() > 0) {
      throw new MessagingException(
          ErrorClass.TYPE,
          origin() + " holds " + Counts.orUndefined(elements) + " of " + element
              + ", but the receive is of " + wanted + "; use the same datatype on both sides");
    }
    if (payload == null) {
      throw truncated(envelope.bytes() >> items.type().shift, items);
    }
    Packet packet =
        new Packet(payload, element, element == Element.PACKED ? (int) envelope.immediate() : 0);
    if (items.buffer() instanceof PacketHolder whole) {
      whole.load(packet);
      return statuses.ofMessage(source, id, tag, wanted, bytes, bytes, 1);
    }
    if (wanted != Element.PACKED) {
      packet.checkType(0, bytes, wanted);
    }
    return decode(payload, items, statuses);
  }

  <S> S decode(byte[] payload, Items items, StatusFactory<S> statuses) {
    int found = items.readFrom(payload, 0, (int) bytes);
    if (found > items.elements()) {
      throw truncated(found, items);
    }
    AbstractDatatype type = items.type();
    return statuses.ofMessage(source, id, tag, type.element, bytes, found, type.size);
  }

  private MessagingException truncated(long found, Items items) {
    return new MessagingException(
        ErrorClass.TRUNCATE,
        origin() + " would be truncated: it holds " + found
            + (items.type().layout.isUntyped() ? " bytes" : " of " + items.type().element)
            + ", but the receive has room for " + items.elements()
            + "; pass a larger count, which the status of a probe can tell");
  }

  private String origin() {
    return "the message from rank " + source + " with tag " + tag;
  }
}
