package mpi;

import java.nio.ByteBuffer;
import mpjbuf.Buffer;
import mpjbuf.Type;
import sysvdev.codec.Bytes;
import sysvdev.codec.Packet;
import sysvdev.engine.Element;
import sysvdev.engine.Endpoint;
import sysvdev.engine.Envelope;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Team;

/**
 * A communicator's point-to-point traffic: checks ranks and tags, translates them for the endpoint,
 * and turns envelopes into statuses. Objects and packed data take the slower paths here. The
 * immediate of a message of objects is their number, and that of a packed one its table's length.
 */
final class Channel {
  static final int PROC_NULL = -3;
  static final Layout ENCODED = Layout.of(Element.OBJECT);
  static final Layout PACKED = Layout.of(Element.PACKED);

  /** Up to this length, letting a message wait for its receive costs less than posting first. */
  private static final int SMALL_BYTES = 2048;

  final Session session;
  final Endpoint endpoint;

  /** The peers: in an intercommunicator, the remote group. */
  final Team team;

  final String name;
  private final int context;
  private final int size;

  Channel(Session session, String name, int context, int[] ranks, int[] contexts) {
    this.session = session;
    this.name = name;
    this.context = context;
    endpoint = session.endpoint;
    team = new Team(endpoint, name, context, ranks, contexts);
    size = ranks.length;
  }

  /** Call this first in a session: it relies on every rank's first context being the same. */
  static Channel world(Session session) {
    int context = session.endpoint.newContext();
    int[] ranks = new int[session.endpoint.size()];
    int[] contexts = new int[ranks.length];
    for (int i = 0; i < ranks.length; i++) {
      ranks[i] = i;
      contexts[i] = context;
    }
    return new Channel(session, "COMM_WORLD", context, ranks, contexts);
  }

  static Channel self(Session session) {
    int context = session.endpoint.newContext();
    int[] ranks = {session.endpoint.rank()};
    return new Channel(session, "COMM_SELF", context, ranks, new int[] {context});
  }

  /** Returns each peer's rank in the job. */
  int[] jobRanks() {
    int[] ranks = new int[size];
    for (int i = 0; i < size; i++) {
      ranks[i] = team.jobRank(i);
    }
    return ranks;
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
      return team.jobRank(source);
    }
    if (source != Endpoint.ANY && source != PROC_NULL) {
      throw badRank("source", source, ", MPI.ANY_SOURCE or MPI.PROC_NULL");
    }
    return source;
  }

  int checkRank(String role, int rank) {
    if (rank < 0 || rank >= size) {
      throw badRank(role, rank, "");
    }
    return rank;
  }

  private MessagingException badRank(String role, int rank, String others) {
    return new MessagingException(
        "the " + role + " is " + spell(rank, "MPI.ANY_SOURCE") + ", but " + name + " has " + size
            + (size == 1 ? " rank" : " ranks") + "; pass a rank from 0 to " + (size - 1) + others);
  }

  private static MessagingException badTag(int tag, String others) {
    return new MessagingException(
        "the tag is " + spell(tag, "MPI.ANY_TAG") + "; pass a tag of 0 or more" + others);
  }

  private static String spell(int value, String wildcard) {
    return value == Endpoint.ANY ? wildcard : Integer.toString(value);
  }

  void send(Object buf, int offset, int count, Datatype type, int dest, int tag, boolean sync) {
    Datatype.check(type);
    if (!isDestination(dest, tag)) {
      return;
    }
    if (type.primitive) {
      endpoint.send(
          buf, offset, count, type.layout, team.jobRank(dest), tag, team.contextAt(dest), 0, sync);
    } else {
      sendEncoded(Items.of(buf, offset, count, type), dest, tag, sync, true);
    }
  }

  long isend(
      Object buf, int offset, int count, Datatype type, int dest, int tag, boolean sync) {
    Datatype.check(type);
    if (!isDestination(dest, tag)) {
      return Endpoint.DONE;
    }
    if (type.primitive) {
      return endpoint.isend(
          buf, offset, count, type.layout, team.jobRank(dest), tag, team.contextAt(dest), 0, sync);
    }
    return sendEncoded(Items.of(buf, offset, count, type), dest, tag, sync, false);
  }

  private long sendEncoded(Items items, int dest, int tag, boolean sync, boolean block) {
    try (Bytes out = Bytes.borrow()) {
      long immediate = items.areObjects() ? items.elements() : 0;
      if (items.buffer() instanceof Buffer whole) {
        immediate = whole.packet().writeTo(out);
      } else {
        items.writeTo(out);
      }
      Layout layout = items.areObjects() ? ENCODED : PACKED;
      int peer = team.jobRank(dest);
      int there = team.contextAt(dest);
      if (!block) {
        return endpoint.isend(
            out.array(), 0, out.size(), layout, peer, tag, there, immediate, sync);
      }
      endpoint.send(out.array(), 0, out.size(), layout, peer, tag, there, immediate, sync);
      return Endpoint.DONE;
    }
  }

  void bsend(Object buf, int offset, int count, Datatype type, int dest, int tag) {
    Datatype.check(type);
    if (!isDestination(dest, tag)) {
      return;
    }
    // Objects are free because no program can know how much room to attach for them.
    long bytes = Items.of(buf, offset, count, type).areObjects() ? 0 : type.bytes(count);
    if (buf instanceof Buffer whole) {
      bytes = whole.getSize();
    }
    session.bufferedSends.admit(bytes);
    session.bufferedSends.add(isend(buf, offset, count, type, dest, tag, false), bytes);
  }

  Status recv(
      Object buf, int offset, int count, Datatype type, int source, int tag,
      boolean interruptible) {
    Datatype.check(type);
    int sender = sender(source, tag);
    if (sender == PROC_NULL) {
      return Status.ofNobody();
    }
    if (!type.primitive) {
      return recvEncoded(Items.writable(buf, offset, count, type), sender, tag, interruptible);
    }
    Envelope envelope =
        endpoint.recv(buf, offset, count, type.layout, sender, tag, context, interruptible);
    return finish(envelope, buf, offset, count, type);
  }

  private Status recvEncoded(Items items, int sender, int tag, boolean interruptible) {
    if (!items.areObjects()) {
      return deliver(endpoint.recv(null, 0, 0, PACKED, sender, tag, context, interruptible), items);
    }
    try (Bytes spare = Bytes.borrow()) {
      byte[] room = spare.array();
      Envelope envelope =
          endpoint.recv(room, 0, room.length, ENCODED, sender, tag, context, interruptible);
      if (envelope.element() != Element.OBJECT) {
        return deliver(envelope, items);
      }
      if (!envelope.delivered()) {
        room = envelope.payload();
        spare.recycle(room);
      }
      return decode(describe(envelope), room, items);
    }
  }

  /** Starts a receive. Its ticket is DONE if the source is PROC_NULL. */
  Request irecv(Comm owner, Object buf, int offset, int count, Datatype type, int source, int tag) {
    Datatype.check(type);
    int sender = sender(source, tag);
    long ticket = sender == PROC_NULL ? Endpoint.DONE : Endpoint.REFUSED;
    if (sender != PROC_NULL && type.primitive) {
      ticket = endpoint.tryIrecv(buf, offset, count, type.layout, sender, tag, context);
    }
    return ticket == Endpoint.REFUSED
        ? irecvInto(owner, buf, offset, count, type, sender, tag)
        : new Request(owner, ticket, buf, offset, count, type);
  }

  private Request irecvInto(
      Comm owner, Object buf, int offset, int count, Datatype type, int sender, int tag) {
    Items.checkWritable(buf, offset, count, type);
    Envelope result = new Envelope();
    // With no room, the endpoint keeps an encoded message whatever its length.
    long ticket =
        type.primitive
            ? endpoint.irecvInto(result, buf, offset, count, type.layout, sender, tag, context)
            : endpoint.irecvInto(result, null, 0, 0, ENCODED, sender, tag, context);
    return new Request(owner, ticket, buf, offset, count, type).expecting(result);
  }

  /**
   * Makes the status of a receive with these arguments, and delivers what the endpoint could not.
   */
  Status finish(Envelope envelope, Object buf, int offset, int count, Datatype type) {
    if (!envelope.delivered() || !type.primitive) {
      return envelope.cancelled()
          ? Status.ofCancelled()
          : deliver(envelope, new Items(buf, offset, count, type));
    }
    return delivered(envelope, type);
  }

  /** The status of a message of primitives that is in its buffer. */
  Status delivered(Envelope envelope, Datatype type) {
    long bytes = envelope.bytes();
    return status(envelope, type.bufferType, bytes, bytes >> type.shift, type.size);
  }

  private Status status(Envelope envelope, Type type, long bytes, long elements, int itemSize) {
    int sender = envelope.source();
    return Status.of(
        team.rankOf(sender), endpoint.id(sender), envelope.tag(), type, bytes, elements, itemSize);
  }

  private Status describe(Envelope envelope) {
    Element element = envelope.element();
    long bytes = envelope.bytes() - (element == Element.PACKED ? envelope.immediate() : 0);
    long elements = element == Element.OBJECT ? envelope.immediate() : bytes / element.bytes();
    return status(envelope, Datatype.typeOf(element), bytes, elements, 1);
  }

  /** Handles a message that the endpoint did not put in the program's buffer. */
  private Status deliver(Envelope envelope, Items items) {
    Status status = describe(envelope);
    Element sent = envelope.element();
    Element wanted = items.type().element;
    byte[] payload = envelope.bytes() == 0 ? new byte[0] : envelope.payload();
    boolean packed = sent == Element.PACKED || wanted == Element.PACKED;
    if (sent != wanted && !packed && envelope.bytes() > 0) {
      throw new MessagingException(
          origin(status) + " holds " + status.numEls + " of " + sent + ", but the receive is of "
              + wanted + "; use the same datatype on both sides");
    }
    if (payload == null) {
      throw truncated(status, envelope.bytes() >> items.type().shift, items);
    }
    Packet packet =
        new Packet(payload, sent, sent == Element.PACKED ? (int) envelope.immediate() : 0);
    if (items.buffer() instanceof Buffer whole) {
      whole.load(packet);
      return status.measured(Datatype.typeOf(wanted), status.countInBytes, 1);
    }
    if (wanted != Element.PACKED) {
      packet.checkType(0, status.countInBytes, wanted);
    }
    return decode(status, payload, items);
  }

  private static Status decode(Status status, byte[] bytes, Items items) {
    int found = items.readFrom(bytes, 0, status.countInBytes);
    if (found > items.elements()) {
      throw truncated(status, found, items);
    }
    return status.measured(items.type().bufferType, found, items.type().size);
  }

  private static MessagingException truncated(Status status, long elements, Items items) {
    return new MessagingException(
        origin(status) + " would be truncated: it holds " + elements + " of "
            + items.type().element + ", but the receive has room for " + items.elements()
            + "; pass a larger count, which Probe and Get_count can tell");
  }

  private static String origin(Status status) {
    return "the message from rank " + status.source + " with tag " + status.tag;
  }

  /** Returns null if there is no such message and the call is not to block. */
  Status probe(int source, int tag, boolean block) {
    int sender = sender(source, tag);
    if (sender == PROC_NULL) {
      return Status.ofNobody();
    }
    Envelope envelope = endpoint.probe(sender, tag, context, block);
    return envelope == null ? null : describe(envelope);
  }

  /** Checks both halves before it starts either, so that a refused call passes no message. */
  Status sendrecv(
      Object out, int outOffset, int outCount, Datatype outType, int dest, int outTag,
      Object in, int inOffset, int inCount, Datatype inType, int source, int inTag) {
    Datatype.check(outType);
    Datatype.check(inType);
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
      return recv(in, inOffset, inCount, inType, source, inTag, false);
    }
    if (!primitive || out == in || out instanceof ByteBuffer || in instanceof ByteBuffer) {
      // The buffers may overlap, so the send takes its copy before anything arrives.
      long sending = isend(out, outOffset, outCount, outType, dest, outTag, false);
      Status status = recv(in, inOffset, inCount, inType, source, inTag, false);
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
      abandon(receiving, in, inOffset, layout, e);
      throw e;
    }
    Envelope envelope = endpoint.await(receiving, in, inOffset, layout, false);
    return finish(envelope, in, inOffset, inCount, inType);
  }

  private void abandon(long receiving, Object in, int offset, Layout layout, Exception why) {
    try {
      if (!endpoint.cancel(receiving)) {
        endpoint.await(receiving, in, offset, layout, false);
      }
    } catch (MessagingException e) {
      why.addSuppressed(e);
    }
  }
}
