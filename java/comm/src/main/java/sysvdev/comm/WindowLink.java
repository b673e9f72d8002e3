package sysvdev.comm;

import sysvdev.engine.Endpoint;
import sysvdev.engine.Envelope;
import sysvdev.engine.ExposedMemory;
import sysvdev.engine.Layout;

/** The messages between the ranks of a window, on its own communicator. */
final class WindowLink {
  // A batch takes one of three routes. Each has five tags, so that their messages never mix.

  /** The target applies it in its own fence. */
  static final int AT_FENCE = 0;

  /** The target applies it when it waits for the end of its exposure epoch. */
  static final int AT_WAIT = 5;

  /** The target's service thread applies it at once. */
  static final int TO_SERVICE = 10;

  /** Added to a route: the batch if it is short, or else its length in the immediate. */
  static final int HEAD = 0;

  static final int BODY = 1;
  static final int LONG_PUT = 2;
  static final int LONG_GET = 3;
  static final int REPLY = 4;

  /** Rings a service thread's bell from another host. */
  static final int KNOCK = 15;

  static final int POSTED = 16;

  /** Plus the target: the sender no longer holds or wants that lock. */
  static final int UNLOCKED = 17;

  /** A receive of up to this length takes the endpoint's quickest path. */
  static final int HEAD_BYTES = 512;

  final Communicator comm;
  final int rank;
  final int size;
  private final Endpoint endpoint;

  WindowLink(Communicator comm) {
    this.comm = comm;
    endpoint = comm.endpoint;
    rank = comm.rank();
    size = comm.size();
  }

  /** Sends the start of some memory, and waits for no receive. */
  void post(ExposedMemory from, int bytes, int to, int tag) {
    send(from.bytes(), 0, bytes, Layout.UNTYPED, to, tag, 0, Endpoint.NON_BLOCKING);
  }

  /** Sends an empty message, and waits for no receive. */
  void signal(int to, int tag, long immediate) {
    send(null, 0, 0, Layout.UNTYPED, to, tag, immediate, Endpoint.NON_BLOCKING);
  }

  /** Sends without taking a copy. The receiver must be sure to post its receive. */
  void send(Object buffer, int offset, int count, Layout layout, int to, int tag) {
    send(buffer, offset, count, layout, to, tag, 0, 0);
  }

  private void send(
      Object buffer, int offset, int count, Layout layout, int to, int tag,
      long immediate, int mode) {
    endpoint.send(
        buffer, offset, count, layout, comm.team.jobRank(to), tag, comm.team.contextAt(to),
        immediate, mode);
  }

  /** Receives up to so many bytes. The source may be {@link Endpoint#ANY}. */
  Envelope receive(ExposedMemory into, int bytes, int from, int tag) {
    Object buffer = bytes == 0 ? null : into.bytes();
    return endpoint.recv(buffer, 0, bytes, Layout.UNTYPED, sender(from), tag, comm.context, false);
  }

  void awaitSignal(int from, int tag) {
    receive(null, 0, from, tag);
  }

  boolean hasArrived(int from, int tag) {
    return endpoint.probe(sender(from), tag, comm.context, false) != null;
  }

  /** Starts a receive, and returns what waits for it. */
  Runnable expect(Object buffer, int offset, int count, Layout layout, int from, int tag) {
    long ticket = endpoint.irecv(buffer, offset, count, layout, sender(from), tag, comm.context);
    return () -> endpoint.await(ticket, buffer, offset, count, layout, false);
  }

  private int sender(int from) {
    return from == Endpoint.ANY ? from : comm.team.jobRank(from);
  }
}
