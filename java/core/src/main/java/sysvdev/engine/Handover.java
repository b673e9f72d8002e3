package sysvdev.engine;

import java.io.FileOutputStream;
import java.io.IOException;

/**
 * Brings the ranks' records together where no launcher can: rank 0 collects them in Finalize, and
 * prints the tables and writes the trace. Their times are those of its clock.
 */
final class Handover {
  /** No communicator has it. */
  private static final int CONTEXT = Integer.MIN_VALUE;

  private static final int CLOCK_ROUNDS = 16;

  private final Endpoint endpoint;
  private final long[] word = new long[1];

  private Handover(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  /** Creates the trace in Init, so that a bad path does not cost a whole run. */
  static void checkTrace() {
    try {
      if (Recorder.TRACE != null) {
        new FileOutputStream(Recorder.TRACE).close();
      }
    } catch (IOException e) {
      throw new MessagingException(
          "cannot write the trace " + e.getMessage() + "; name a file that rank 0 can create");
    }
  }

  /** Returns what to add to this host's clock to get that of rank 0. All ranks call it. */
  static long clockOffset(Endpoint endpoint) {
    Handover handover = new Handover(endpoint);
    if (endpoint.rank() != 0) {
      for (int round = 0; round < CLOCK_ROUNDS; round++) {
        handover.receiveWord(0);
        handover.sendWord(0, clock());
      }
      return handover.receiveWord(0);
    }
    long[] offsets = new long[endpoint.size()];
    for (int rank = 1; rank < offsets.length; rank++) {
      offsets[rank] = handover.measureOffset(rank);
    }
    for (int rank = 1; rank < offsets.length; rank++) {
      handover.sendWord(rank, offsets[rank]);
    }
    return 0;
  }

  /** Takes the rank's clock to have been read halfway through the quickest round trip. */
  private long measureOffset(int rank) {
    long quickest = Long.MAX_VALUE;
    long offset = 0;
    for (int round = 0; round < CLOCK_ROUNDS; round++) {
      long asked = clock();
      sendWord(rank, 0);
      long theirs = receiveWord(rank);
      long trip = clock() - asked;
      if (trip < quickest) {
        quickest = trip;
        offset = asked + trip / 2 - theirs;
      }
    }
    // Within the error of the measurement, it is the same clock.
    return Math.abs(offset) <= quickest / 2 ? 0 : offset;
  }

  /**
   * Runs after the program's cycle, in one of its own. So the records include the wait in Finalize,
   * and a rank that waits for a finalized one is told so as usual. All ranks call it.
   */
  static void collect(Member member) {
    Endpoint endpoint;
    try {
      member.beginCycle();
      endpoint = Endpoint.openUnrecorded(member, null);
    } catch (MessagingException e) {
      throw new MessagingException("cannot collect the profile: " + e.getMessage()
          + "; give every rank the same -Dsysvdev.stats and -Dsysvdev.trace");
    }
    try {
      new Handover(endpoint).gather();
    } finally {
      endpoint.closeUnrecorded();
    }
    if (member.rank() == 0) {
      publish(member.size(), Recorder.STATS, Recorder.TRACE);
    }
  }

  /** Each batch follows its length, and a length of 0 ends a rank's. */
  private void gather() {
    Layout bytes = Layout.of(Element.BYTE);
    int own = endpoint.rank();
    if (own != 0) {
      for (byte[] batch = takeBatch(own); batch != null; batch = takeBatch(own)) {
        sendWord(0, batch.length);
        endpoint.send(batch, 0, batch.length, bytes, 0, 0, CONTEXT, 0, 0);
      }
      sendWord(0, 0);
      return;
    }
    for (int rank = 1; rank < endpoint.size(); rank++) {
      for (long length = receiveWord(rank); length > 0; length = receiveWord(rank)) {
        byte[] batch = new byte[(int) length];
        endpoint.recv(batch, 0, batch.length, bytes, rank, 0, CONTEXT, false);
        keepBatch(batch);
      }
    }
  }

  private void sendWord(int rank, long value) {
    word[0] = value;
    endpoint.send(word, 0, 1, Layout.of(Element.LONG), rank, 0, CONTEXT, 0, 0);
  }

  private long receiveWord(int rank) {
    endpoint.recv(word, 0, 1, Layout.of(Element.LONG), rank, 0, CONTEXT, false);
    return word[0];
  }

  /** The recorder's clock, in nanoseconds. */
  private static native long clock();

  /** Null when the rank has no more. */
  private static native byte[] takeBatch(int rank);

  private static native void keepBatch(byte[] batch);

  private static native void publish(int ranks, boolean withStats, String trace);
}
