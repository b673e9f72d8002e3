package sysvdev.comm;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import sysvdev.codec.Bytes;
import sysvdev.codec.Primitives;
import sysvdev.codec.Values;
import sysvdev.engine.Element;
import sysvdev.engine.Endpoint;
import sysvdev.engine.Envelope;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;

/**
 * Sends and receives that take and return a value. To receives and probes its head is a message of
 * one object. Its detached arrays follow on the complement of the context, which no receive of the
 * program's matches, under a tag of their own, so that heads may be received in any order.
 */
public final class ValueMessages {
  /** The tags of arrays are negative, unlike the others on that context, and never ANY. */
  private static final int TAGS = 1 << 30;

  private static final AtomicInteger SENT = new AtomicInteger();

  private ValueMessages() {}

  /** Sends a value, and if {@code sync} waits until a receive has matched it. */
  public static void send(Channel on, Object value, int dest, int tag, boolean sync) {
    if (on.isDestination(dest, tag)) {
      start(on, value, dest, tag, sync ? Endpoint.SYNCHRONOUS : 0);
    }
  }

  /** Sends the bits of a primitive as its box, and allocates nothing. */
  public static void send(Channel on, Element element, long bits, int dest, int tag) {
    if (on.isDestination(dest, tag)) {
      try (Bytes head = Bytes.borrow()) {
        Values.putBox(head.room(Values.BOX_BYTES), element, bits);
        sendHead(on, head.array(), head.size(), dest, tag, 0);
      }
    }
  }

  /** Starts a send, and returns its ticket. It is one message, so that it can be cancelled. */
  public static long isend(Channel on, Object value, int dest, int tag) {
    if (!on.isDestination(dest, tag)) {
      return Endpoint.DONE;
    }
    byte[] whole = Values.encode(value);
    return sendHead(on, whole, whole.length, dest, tag, Endpoint.NON_BLOCKING);
  }

  /** Checks both addresses before it sends, so that a refused call passes no message. */
  public static Object sendrecv(
      Channel on, Object value, int dest, int sendTag, int source, int recvTag) {
    boolean sends = on.isDestination(dest, sendTag);
    on.sender(source, recvTag);
    List<Long> tickets = sends ? start(on, value, dest, sendTag, Endpoint.NON_BLOCKING) : List.of();
    Object received = recv(on, source, recvTag, false, null, null);
    for (long ticket : tickets) {
      on.endpoint.await(ticket, false);
    }
    return received;
  }

  /** Returns the tickets of the messages that are still under way. */
  private static List<Long> start(Channel on, Object value, int dest, int tag, int mode) {
    try (Bytes head = Bytes.borrow()) {
      List<Object> arrays = Values.write(value, head);
      if (arrays.isEmpty()) {
        long ticket = sendHead(on, head.array(), head.size(), dest, tag, mode);
        return ticket == Endpoint.DONE ? List.of() : List.of(ticket);
      }
      List<DetachedArrays> parts = byElement(arrays);
      int ownTag = Integer.MIN_VALUE + (SENT.getAndIncrement() & TAGS - 1);
      Values.setTag(head.array(), ownTag);
      List<Long> tickets = new ArrayList<>();
      tickets.add(sendHead(on, head.array(), head.size(), dest, tag, mode));
      for (DetachedArrays part : parts) {
        tickets.add(
            on.endpoint.send(
                part.buffer, 0, part.count, part.layout, on.team.jobRank(dest), ownTag,
                ~on.team.contextAt(dest), 0, mode & Endpoint.NON_BLOCKING));
      }
      tickets.removeAll(List.of(Endpoint.DONE));
      return tickets;
    }
  }

  private static long sendHead(Channel on, byte[] head, int length, int dest, int tag, int mode) {
    return on.endpoint.send(
        head, 0, length, Channel.ENCODED, on.team.jobRank(dest), tag, on.team.contextAt(dest),
        1, mode);
  }

  private static List<DetachedArrays> byElement(List<Object> arrays) {
    List<DetachedArrays> parts = new ArrayList<>();
    for (int bits = DetachedArrays.elementBits(arrays); bits != 0; bits &= bits - 1) {
      parts.add(new DetachedArrays(DetachedArrays.first(bits), List.of(arrays)));
    }
    return parts;
  }

  /**
   * Receives a value, or null from PROC_NULL. A message of primitives gives an array of them.
   * Unless {@code described} is null, it is given the message's status.
   */
  public static <S> Object recv(
      Channel on, int source, int tag, boolean interruptible,
      StatusFactory<S> statuses, Consumer<S> described) {
    int sender = on.sender(source, tag);
    if (sender == Channel.PROC_NULL) {
      if (described != null) {
        described.accept(statuses.ofProcNull());
      }
      return null;
    }
    try (Bytes spare = Bytes.borrow()) {
      byte[] head = spare.array();
      Layout layout = Channel.ENCODED;
      Envelope envelope =
          on.endpoint.recv(head, 0, head.length, layout, sender, tag, on.context, interruptible);
      if (described != null) {
        described.accept(Message.of(on, envelope).status(statuses));
      }
      if (envelope.element() != Element.OBJECT || envelope.immediate() != 1) {
        return arrayOf(envelope, Message.of(on, envelope));
      }
      if (!envelope.delivered()) {
        head = envelope.payload();
        spare.recycle(head);
      }
      int length = (int) envelope.bytes();
      return Values.read(head, 0, length, recvArrays(on, envelope.source(), head, length));
    }
  }

  private static Object arrayOf(Envelope envelope, Message message) {
    Element element = message.element();
    byte[] payload = envelope.bytes() == 0 ? new byte[0] : envelope.payload();
    if (element == Element.OBJECT || element == Element.PACKED || payload == null) {
      throw new MessagingException(
          ErrorClass.TYPE,
          message.origin() + " holds " + message.elements() + " of " + element
              + ", which is no value; receive it with a buffer, a count and a datatype");
    }
    int length = (int) message.elements();
    Object array = element.newArray(length);
    Primitives.get(Bytes.view(payload, 0, payload.length), element, array, 0, length);
    return array;
  }

  /** Receives the arrays that a head lacks, from a rank of the job. */
  private static List<Object> recvArrays(Channel on, int sender, byte[] head, int length) {
    List<Object> arrays = Values.blankArrays(head, 0, length);
    if (!arrays.isEmpty()) {
      for (DetachedArrays part : byElement(arrays)) {
        on.endpoint.recv(
            part.buffer, 0, part.count, part.layout, sender, Values.tagOf(head), ~on.context,
            false);
      }
    }
    return arrays;
  }

  /** For a receive into a buffer: receives the arrays that a head lacks, and puts them into it. */
  static byte[] whole(Channel on, int source, byte[] head, int length) {
    return Values.attach(head, length, recvArrays(on, on.team.jobRank(source), head, length));
  }
}
