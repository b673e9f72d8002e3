package sysvdev.comm;

import sysvdev.codec.Bytes;
import sysvdev.codec.PacketHolder;
import sysvdev.engine.Element;
import sysvdev.engine.Endpoint;
import sysvdev.engine.Envelope;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Region;
import sysvdev.engine.Team;

/**
 * Point-to-point traffic on one context: checks ranks and tags, and translates them for the
 * endpoint. The immediate of a message of objects is their number, and that of a packed one the
 * length of its table.
 */
public class Channel {
  /** A peer with which every send and receive succeeds at once and moves nothing. */
  public static final int PROC_NULL = -3;

  static final Layout ENCODED = Layout.of(Element.OBJECT);
  static final Layout PACKED = Layout.of(Element.PACKED);

  /** Up to this length, letting a message wait for its receive costs less than posting first. */
  private static final int SMALL_BYTES = 8 << 10;

  final Session session;
  final Endpoint endpoint;

  /** The peers: in an intercommunicator, the remote group. */
  final Team team;

  final String name;
  final int context;
  private final int size;

  /** By peer: its rank in the job, and where it receives. */
  private final int[] ranks;

  private final int[] contexts;

  Channel(Session session, String name, int context, int[] ranks, int[] contexts) {
    this.session = session;
    this.name = name;
    this.context = context;
    endpoint = session.endpoint;
    team = new Team(endpoint, name, context, ranks, contexts);
    size = ranks.length;
    this.ranks = ranks;
    this.contexts = contexts;
  }

  /** Returns each peer's rank in the job. */
  int[] jobRanks() {
    return ranks.clone();
  }

  /** Fills in where each peer receives, before the first use. */
  final void setContexts(int[] known) {
    System.arraycopy(known, 0, contexts, 0, size);
    team.setContexts(name, known);
  }

  /** Checks a send's address, and returns false if it is PROC_NULL. */
  boolean isDestination(int dest, int tag) {
    if (tag < 0) {
      throw badTag(tag, "");
    }
    if (dest >= 0 && dest < size) {
      return true;
    }
    if (dest != PROC_NULL) {
      throw badRank("destination", dest, ", or MPI.PROC_NULL");
    }
    return false;
  }

  /** Checks a receive's address, and returns the source in the job, ANY or PROC_NULL. */
  int sender(int source, int tag) {
    if (tag < 0 && tag != Endpoint.ANY) {
      throw badTag(tag, ", or MPI.ANY_TAG");
    }
    if (source >= 0 && source < size) {
      return ranks[source];
    }
    if (source != Endpoint.ANY && source != PROC_NULL) {
      throw badRank("source", source, ", MPI.ANY_SOURCE or MPI.PROC_NULL");
    }
    return source;
  }

  /** Returns a rank if it is that of a peer. The role names it in the error. */
  public final int checkRank(String role, int rank) {
    if (rank < 0 || rank >= size) {
      throw badRank(role, rank, "");
    }
    return rank;
  }

  private MessagingException badRank(String role, int rank, String others) {
    // No API translates a root, so a negative one is no wildcard.
    boolean isRoot = role.equals("root");
    String value = isRoot ? Integer.toString(rank) : spell(rank, "MPI.ANY_SOURCE");
    return new MessagingException(
        isRoot ? ErrorClass.ROOT : ErrorClass.RANK,
        "the " + role + " is " + value + ", but " + name + " has " + size
            + (size == 1 ? " rank" : " ranks") + "; pass a rank from 0 to " + (size - 1) + others);
  }

  private static MessagingException badTag(int tag, String others) {
    return new MessagingException(
        ErrorClass.TAG,
        "the tag is " + spell(tag, "MPI.ANY_TAG") + "; pass a tag of 0 or more" + others);
  }

  private static String spell(int value, String wildcard) {
    return value == Endpoint.ANY ? wildcard : Integer.toString(value);
  }

  /** Sends a message, and if {@code sync} waits until a receive has matched it. */
  public final void send(
      Object buf, int offset, int count, AbstractDatatype type, int dest, int tag, boolean sync) {
    start(buf, offset, count, type, dest, tag, sync ? Endpoint.SYNCHRONOUS : 0);
  }

  /** Starts a send, and returns its ticket. The buffer may be reused at once. */
  public final long isend(
      SendMode mode, Object buf, int offset, int count, AbstractDatatype type, int dest, int tag) {
    if (mode == SendMode.BUFFERED) {
      bsend(buf, offset, count, type, dest, tag);
      return Endpoint.DONE;
    }
    int sync = mode == SendMode.SYNCHRONOUS ? Endpoint.SYNCHRONOUS : 0;
    return start(buf, offset, count, type, dest, tag, Endpoint.NON_BLOCKING | sync);
  }

  private long start(
      Object buf, int offset, int count, AbstractDatatype type, int dest, int tag, int mode) {
    boolean isPrimitive = AbstractDatatype.check(type).primitive;
    if (!isDestination(dest, tag)) {
      return Endpoint.DONE;
    }
    return isPrimitive
        ? endpoint.send(buf, offset, count, type.layout, ranks[dest], tag, contexts[dest], 0, mode)
        : sendEncoded(Items.of(buf, offset, count, type), dest, tag, mode);
  }

  private long sendEncoded(Items items, int dest, int tag, int mode) {
    try (Bytes out = Bytes.borrow()) {
      long immediate = items.areObjects() ? items.elements() : 0;
      if (items.buffer() instanceof PacketHolder whole) {
        immediate = whole.packet().writeTo(out);
      } else {
        items.writeTo(out);
      }
      Layout layout = items.areObjects() ? ENCODED : PACKED;
      return endpoint.send(
          out.array(), 0, out.size(), layout, ranks[dest], tag, contexts[dest], immediate, mode);
    }
  }

  private void bsend(Object buf, int offset, int count, AbstractDatatype type, int dest, int tag) {
    AbstractDatatype.check(type);
    if (!isDestination(dest, tag)) {
      return;
    }
    // Objects count as 0 bytes, since a program cannot know how much room to attach for them.
    long bytes = Items.of(buf, offset, count, type).areObjects() ? 0 : type.bytes(count);
    if (buf instanceof PacketHolder whole) {
      bytes = whole.packet().bytes().size();
    }
    session.bufferedSends.admit(bytes);
    long ticket = start(buf, offset, count, type, dest, tag, Endpoint.NON_BLOCKING);
    session.bufferedSends.add(ticket, bytes);
  }

  /** Receives a message. One that does not suit is consumed, and the call throws. */
  public final <S> S recv(
      Object buf, int offset, int count, AbstractDatatype type, int source, int tag,
      boolean interruptible, StatusFactory<S> statuses) {
    AbstractDatatype.check(type);
    int sender = sender(source, tag);
    if (sender == PROC_NULL) {
      return statuses.ofProcNull();
    }
    if (!type.primitive) {
      Items items = Items.writable(buf, offset, count, type);
      return recvEncoded(items, sender, tag, interruptible, statuses);
    }
    Envelope envelope =
        endpoint.recv(buf, offset, count, type.layout, sender, tag, context, interruptible);
    return finish(envelope, buf, offset, count, type, statuses);
  }

  private <S> S recvEncoded(
      Items items, int sender, int tag, boolean interruptible, StatusFactory<S> statuses) {
    if (!items.areObjects()) {
      Envelope envelope = endpoint.recv(null, 0, 0, PACKED, sender, tag, context, interruptible);
      return deliver(envelope, items, statuses);
    }
    try (Bytes spare = Bytes.borrow()) {
      byte[] room = spare.array();
      Envelope envelope =
          endpoint.recv(room, 0, room.length, ENCODED, sender, tag, context, interruptible);
      if (envelope.element() != Element.OBJECT) {
        return deliver(envelope, items, statuses);
      }
      if (!envelope.delivered()) {
        room = envelope.payload();
        spare.recycle(room);
      }
      return Message.of(this, envelope).decode(room, items, statuses);
    }
  }

  /**
   * Starts a receive before its request is allocated, and returns the ticket to pass to {@link
   * AbstractRequest#startReceive}. That is DONE if the source is PROC_NULL, and may be REFUSED.
   */
  public final long tryIrecv(
      Object buf, int offset, int count, AbstractDatatype type, int source, int tag) {
    AbstractDatatype.check(type);
    int sender = sender(source, tag);
    if (sender == PROC_NULL) {
      return Endpoint.DONE;
    }
    return type.primitive
        ? endpoint.tryIrecv(buf, offset, count, type.layout, sender, tag, context)
        : Endpoint.REFUSED;
  }

  /**
   * Makes the status of a receive with these arguments, and delivers what the endpoint could not.
   */
  final <S> S finish(
      Envelope envelope, Object buf, int offset, int count, AbstractDatatype type,
      StatusFactory<S> statuses) {
    if (!envelope.delivered() || !type.primitive) {
      return envelope.cancelled()
          ? statuses.ofCancelled()
          : deliver(envelope, new Items(buf, offset, count, type), statuses);
    }
    return delivered(envelope, type, statuses);
  }

  /** The status of a message of primitives that is in its buffer. */
  final <S> S delivered(Envelope envelope, AbstractDatatype type, StatusFactory<S> statuses) {
    long bytes = envelope.bytes();
    int sender = envelope.source();
    return statuses.ofMessage(
        team.rankOf(sender), endpoint.id(sender), envelope.tag(),
        type.element, bytes, bytes >> type.shift, type.size);
  }

  private <S> S deliver(Envelope envelope, Items items, StatusFactory<S> statuses) {
    return Message.of(this, envelope).deliver(envelope, items, statuses);
  }

  /** Returns null if there is no such message and the call is not to block. */
  public final <S> S probe(int source, int tag, boolean block, StatusFactory<S> statuses) {
    int sender = sender(source, tag);
    if (sender == PROC_NULL) {
      return statuses.ofProcNull();
    }
    Envelope envelope = endpoint.probe(sender, tag, context, block);
    return envelope == null ? null : Message.of(this, envelope).status(statuses);
  }

  /** Checks both halves before it starts either, so that a refused call passes no message. */
  public final <S> S sendrecv(
      Object out, int outOffset, int outCount, AbstractDatatype outType, int dest, int outTag,
      Object in, int inOffset, int inCount, AbstractDatatype inType, int source, int inTag,
      StatusFactory<S> statuses) {
    AbstractDatatype.check(outType);
    AbstractDatatype.check(inType);
    boolean sends = isDestination(dest, outTag);
    boolean receives = sender(source, inTag) != PROC_NULL;
    if (receives) {
      Items.checkWritable(in, inOffset, inCount, inType);
    }
    boolean primitive = outType.primitive && inType.primitive;
    boolean small =
        outType.bytes(outCount) <= SMALL_BYTES && inType.bytes(inCount) <= SMALL_BYTES;
    if (!sends || !receives || primitive && small) {
      send(out, outOffset, outCount, outType, dest, outTag, false);
      return recv(in, inOffset, inCount, inType, source, inTag, false, statuses);
    }
    if (!primitive || Region.mayOverlap(out, in)) {
      // The buffers may overlap, so the send takes its copy before anything arrives.
      long sending = start(out, outOffset, outCount, outType, dest, outTag, Endpoint.NON_BLOCKING);
      S status = recv(in, inOffset, inCount, inType, source, inTag, false, statuses);
      if (sending != Endpoint.DONE) {
        endpoint.await(sending, false);
      }
      return status;
    }
    Items.check(out, outOffset, outCount, outType);
    Layout layout = inType.layout;
    long receiving =
        endpoint.irecv(in, inOffset, inCount, layout, sender(source, inTag), inTag, context);
    try {
      send(out, outOffset, outCount, outType, dest, outTag, false);
    } catch (MessagingException e) {
      abandon(receiving, new Items(in, inOffset, inCount, inType), e);
      throw e;
    }
    Envelope envelope = endpoint.await(receiving, in, inOffset, inCount, layout, false);
    return finish(envelope, in, inOffset, inCount, inType, statuses);
  }

  private void abandon(long receiving, Items in, Exception why) {
    try {
      if (!endpoint.cancel(receiving)) {
        endpoint.await(receiving, in.buffer(), in.offset(), in.count(), in.type().layout, false);
      }
    } catch (MessagingException e) {
      why.addSuppressed(e);
    }
  }
}
