package sysvdev.comm;

import java.util.UUID;
import sysvdev.codec.Packet;
import sysvdev.codec.PacketHolder;
import sysvdev.codec.Values;
import sysvdev.engine.Element;
import sysvdev.engine.Envelope;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/**
 * A message that was probed, or that the endpoint did not put in the program's buffer: objects,
 * packed data, and messages that do not suit their receive. It copies the thread's envelope, since
 * decoding objects runs the program's code, which may overwrite that.
 */
record Message(
    Channel channel, int source, UUID id, int tag, Element element, long bytes, long elements) {
  static Message of(Channel channel, Envelope envelope) {
    Element element = envelope.element();
    long bytes = envelope.bytes() - (element == Element.PACKED ? envelope.immediate() : 0);
    long elements = element == Element.OBJECT ? envelope.immediate() : bytes / element.bytes();
    int sender = envelope.source();
    return new Message(
        channel, channel.team.rankOf(sender), channel.endpoint.id(sender), envelope.tag(),
        element, bytes, elements);
  }

  <S> S status(StatusFactory<S> statuses) {
    return statuses.ofMessage(source, id, tag, element, bytes, elements, 1);
  }

  /** Takes the payload from the envelope and stores it in the items, or throws why it cannot. */
  <S> S deliver(Envelope envelope, Items items, StatusFactory<S> statuses) {
    byte[] payload = envelope.bytes() == 0 ? new byte[0] : envelope.payload();
    if (lacksArrays(payload)) {
      byte[] whole = ValueMessages.whole(channel, source, payload, (int) bytes);
      return ofLength(whole.length).deliver(whole, 0, items, statuses);
    }
    int table = element == Element.PACKED ? (int) envelope.immediate() : 0;
    return deliver(payload, table, items, statuses);
  }

  private boolean lacksArrays(byte[] payload) {
    return element == Element.OBJECT && payload != null
        && Values.lacksArrays(payload, 0, (int) bytes);
  }

  private Message ofLength(long whole) {
    return new Message(channel, source, id, tag, element, whole, elements);
  }

  private <S> S deliver(byte[] payload, int table, Items items, StatusFactory<S> statuses) {
    Element wanted = items.type().element;
    boolean packed = element == Element.PACKED || wanted == Element.PACKED;
    if (element != wanted && !packed && bytes > 0) {
      throw new MessagingException(
          ErrorClass.TYPE,
          origin() + " holds " + Counts.orUndefined(elements) + " of " + element
              + ", but the receive is of " + wanted + "; use the same datatype on both sides");
    }
    if (payload == null) {
      throw truncated(bytes + table >> items.type().shift, items);
    }
    Packet packet = new Packet(payload, element, table);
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
    if (lacksArrays(payload)) {
      byte[] whole = ValueMessages.whole(channel, source, payload, (int) bytes);
      return ofLength(whole.length).decode(whole, items, statuses);
    }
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

  String origin() {
    return "the message from rank " + source + " with tag " + tag;
  }
}
