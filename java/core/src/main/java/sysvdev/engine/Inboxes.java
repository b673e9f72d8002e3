package sysvdev.engine;

import static sysvdev.engine.Protocol.PEER_INBOX;
import static sysvdev.engine.Protocol.PEER_UUID_HIGH;
import static sysvdev.engine.Protocol.PEER_UUID_LOW;
import static sysvdev.engine.Protocol.PEER_WORDS;
import static sysvdev.engine.Protocol.REMOTE_INBOX;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import sysvdev.Segment;
import sysvdev.SysVException;

/** The segments of one Init to Finalize cycle, and the table from UUID to rank. */
final class Inboxes {
  /** Each rank's UUID and inbox id, from {@link Member#exchange}. */
  private long[] peers = {};
  /** Each is made at its first use. */
  private UUID[] ids = {};
  private Segment[] segments = {};
  /** Made at the first use, since only the device needs it. */
  private volatile Map<UUID, Integer> ranks;

  /** Creates this rank's inbox, exchanges UUIDs and segment ids with all, and attaches theirs. */
  void connect(Member member) {
    int size = member.size();
    ids = new UUID[size];
    segments = new Segment[size];
    try {
      Segment own = create(member.handle());
      segments[member.rank()] = own;
      format(addressOf(own), member.handle());
      peers = member.exchange(own.id());
      for (int rank = 0; rank < size; rank++) {
        int inbox = (int) peers[PEER_WORDS * rank + PEER_INBOX];
        if (segments[rank] == null && inbox != REMOTE_INBOX) {
          segments[rank] = attach(rank, inbox);
        }
      }
    } catch (SysVException e) {
      throw new MessagingException("cannot create this rank's segment: " + e.getMessage());
    }
    member.confirm();
  }

  /** Tries ever smaller layouts while the kernel's limits refuse them. */
  private static Segment create(long member) {
    long bytes = plan(member, Long.MAX_VALUE);
    while (true) {
      try {
        return Attachments.create(bytes);
      } catch (SysVException e) {
        long smaller = plan(member, bytes - 1);
        if (!e.isLimit() || smaller == bytes) {
          throw e;
        }
        bytes = smaller;
      }
    }
  }

  private static Segment attach(int rank, int id) {
    try {
      return Attachments.attach(id);
    } catch (SysVException e) {
      throw new PeerLostException(
          "the segment of rank " + rank + " is gone or not usable: " + e.getMessage());
    }
  }

  /** The addresses of the inboxes of this host's ranks, in rank order. */
  long[] addresses() {
    long[] addresses = new long[segments.length];
    int count = 0;
    for (Segment segment : segments) {
      if (segment != null) {
        addresses[count++] = addressOf(segment);
      }
    }
    return Arrays.copyOf(addresses, count);
  }

  int size() {
    return peers.length / PEER_WORDS;
  }

  boolean isOnThisHost(int rank) {
    return peers[PEER_WORDS * rank + PEER_INBOX] != REMOTE_INBOX;
  }

  UUID id(int rank) {
    UUID id = ids[rank];
    if (id == null) {
      int at = PEER_WORDS * rank;
      id = new UUID(peers[at + PEER_UUID_HIGH], peers[at + PEER_UUID_LOW]);
      ids[rank] = id;
    }
    return id;
  }

  int rankOf(UUID id) {
    Map<UUID, Integer> table = ranks;
    if (table == null) {
      table = new HashMap<>();
      for (int rank = 0; rank < size(); rank++) {
        table.put(id(rank), rank);
      }
      ranks = table;
    }
    return table.getOrDefault(id, -1);
  }

  /** Detaches all. Each segment is marked for removal, so the last rank to detach frees it. */
  synchronized void close() {
    for (Segment segment : segments) {
      if (segment != null) {
        Attachments.release(segment);
      }
    }
    segments = new Segment[0];
  }

  /** The length of the largest inbox within {@code most} and the limits, or else the smallest. */
  private static native long plan(long member, long most);

  /** Reads the private field, which is no part of the API of package {@code sysvdev}. */
  private static native long addressOf(Segment segment);

  private static native void format(long address, long member);
}
