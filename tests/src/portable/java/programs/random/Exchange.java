package programs.random;

import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import programs.random.Pending.Completion;

/**
 * Sends, receives, probes and waits in any order, and the model that matches them. Every receive
 * names its source, so the non-overtaking rule leaves it one message whatever the timing.
 */
final class Exchange {
  private final Script script;
  private final List<Pending> unmatchedSends = new ArrayList<>();
  private final List<Pending> unmatchedReceives = new ArrayList<>();
  private final List<Pending> requests = new ArrayList<>();

  Exchange(Script script) {
    this.script = script;
  }

  void draw() {
    for (int left = script.random.nextInt(60); left > 0; left--) {
      int from = script.anyRank();
      int to = script.oneIn(10) ? from : script.otherRank(from);
      int kind = script.random.nextInt(100);
      if (kind < 40) {
        send(from, to, anyTag(), script.anyBytes());
      } else if (kind < 70) {
        receive(from, to, script.oneIn(3) ? MPI.ANY_TAG : anyTag());
      } else if (kind < 82) {
        probe();
      } else if (kind < 96) {
        complete(from, false);
      } else if (kind < 99) {
        Patterns.collective(script);
      } else {
        burst(from, to);
      }
    }
    while (!unmatchedSends.isEmpty()) {
      receiveFor(script.oneOf(unmatchedSends));
    }
    while (!unmatchedReceives.isEmpty()) {
      sendFor(script.oneOf(unmatchedReceives));
    }
    for (int rank = 0; rank < script.size; rank++) {
      complete(rank, true);
    }
  }

  private int anyTag() {
    return script.random.nextInt(Script.COMMON_TAGS);
  }

  /** Enough messages to fill a ring, and at times the window. */
  private void burst(int from, int to) {
    int bytes = Math.min(script.anyBytes(), 40 << 10);
    for (int left = script.random.nextInt(200); left > 0; left--) {
      send(from, to, anyTag(), bytes, SendMode.ISEND);
    }
  }

  private void send(int from, int to, int tag, int bytes) {
    send(from, to, tag, bytes, SendMode.any(script));
  }

  private void send(int from, int to, int tag, int bytes, SendMode mode) {
    Message message = script.message(from, to, tag, bytes);
    Pending receive = firstReceive(message);
    if (receive != null && bytes > receive.receive.capacity) {
      message = script.message(from, to, tag, receive.receive.capacity);
    }
    boolean mayBlock = receive == null && mayBlock(message, mode);
    if (mayBlock && from == to) {
      return;
    }
    Pending send = new Pending(from, null, message);
    script.add(from, mode + " of " + message,
        () -> send.request = mode.send(script.comm, send.message));
    if (mode.hasRequest()) {
      requests.add(send);
    }
    unmatchedSends.add(send);
    if (receive != null) {
      match(send, receive);
    }
    while (mayBlock && !send.isMatched) {
      receiveFor(send);
    }
  }

  private boolean mayBlock(Message message, SendMode mode) {
    long started = unmatchedSends.stream().filter(it -> it.rank == message.source())
        .mapToLong(it -> Script.cost(it.message)).sum();
    return mode == SendMode.SSEND || mode == SendMode.SEND && !script.isBuffered
        || started + Script.cost(message) > script.budget;
  }

  private void receive(int from, int to, int tag) {
    Pending send = firstSend(from, to, tag);
    int capacity = send == null ? script.anyBytes() : send.message.bytes();
    if (script.oneIn(3)) {
      capacity = Math.max(capacity, script.anyBytes());
    }
    Receive call = new Receive(script, from, tag, capacity);
    Pending receive = new Pending(to, call, null);
    boolean isBlocking = (send != null || from != to) && script.oneIn(2);
    if (isBlocking) {
      script.add(to, "blocking " + call, () -> receive.finish(call.call(script.comm)));
    } else {
      script.add(to, "start of " + call, () -> receive.request = call.start(script.comm));
      requests.add(receive);
    }
    unmatchedReceives.add(receive);
    if (send != null) {
      match(send, receive);
    }
    while (isBlocking && !receive.isMatched) {
      sendFor(receive);
    }
  }

  /** Matches this send, or an earlier one that stands in its way. */
  private void receiveFor(Pending send) {
    Message message = send.message;
    receive(message.source(), message.destination(), script.oneIn(4) ? MPI.ANY_TAG : message.tag());
  }

  private void sendFor(Pending receive) {
    int tag = receive.receive.tag == MPI.ANY_TAG ? anyTag() : receive.receive.tag;
    send(receive.receive.source, receive.rank, tag, script.anyBytes());
  }

  private void probe() {
    if (unmatchedSends.isEmpty()) {
      return;
    }
    Message some = script.oneOf(unmatchedSends).message;
    int tag = script.oneIn(2) ? MPI.ANY_TAG : some.tag();
    Message first = firstSend(some.source(), some.destination(), tag).message;
    boolean polls = script.oneIn(2);
    int unused = script.newTag();
    script.add(first.destination(), (polls ? "Iprobe" : "Probe") + " of " + first, () -> {
      first.verify(polls
          ? Script.poll(() -> script.comm.Iprobe(first.source(), tag))
          : script.comm.Probe(first.source(), tag));
      Script.expect(script.comm.Iprobe(MPI.ANY_SOURCE, unused) == null, "found an unused tag");
    });
  }

  private void complete(int rank, boolean isLast) {
    List<Pending> due = new ArrayList<>();
    List<Pending> others = new ArrayList<>();
    for (Pending request : requests) {
      if (request.rank == rank) {
        (request.isMatched && (isLast || script.oneIn(2)) ? due : others).add(request);
      }
    }
    requests.removeAll(due);
    Completion how = Completion.any(script);
    script.add(rank, how + " for " + due.size() + " requests", () -> how.complete(due, others));
  }

  private Pending firstSend(int from, int to, int tag) {
    return unmatchedSends.stream()
        .filter(it -> it.rank == from && it.message.destination() == to)
        .filter(it -> tag == MPI.ANY_TAG || tag == it.message.tag()).findFirst().orElse(null);
  }

  private Pending firstReceive(Message message) {
    return unmatchedReceives.stream()
        .filter(it -> it.rank == message.destination() && it.receive.matches(message))
        .findFirst().orElse(null);
  }

  private void match(Pending send, Pending receive) {
    unmatchedSends.remove(send);
    unmatchedReceives.remove(receive);
    receive.message = send.message;
    send.isMatched = true;
    receive.isMatched = true;
  }
}
