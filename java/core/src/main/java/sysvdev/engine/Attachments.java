package sysvdev.engine;

import java.util.HashMap;
import java.util.Map;
import sysvdev.Segment;

/**
 * The inboxes that this JVM has attached. Its ranks share one attachment of each, since a process
 * may have only about 65,000 mappings. The kernel reuses no id while its segment is attached.
 */
final class Attachments {
  private static final Map<Integer, Shared> BY_ID = new HashMap<>();

  private Attachments() {}

  /** Like {@link Segment#createTransient}. */
  static Segment create(long bytes) {
    Segment segment = Segment.createTransient(bytes);
    synchronized (Attachments.class) {
      BY_ID.put(segment.id(), new Shared(segment));
    }
    return segment;
  }

  /** Like {@link Segment#attach}. */
  static synchronized Segment attach(int id) {
    Shared shared = BY_ID.get(id);
    if (shared == null) {
      shared = new Shared(Segment.attach(id));
      BY_ID.put(id, shared);
    } else {
      shared.users++;
    }
    return shared.segment;
  }

  /** Undoes one {@link #create} or {@link #attach}. The last detaches. */
  static synchronized void release(Segment segment) {
    if (--BY_ID.get(segment.id()).users == 0) {
      BY_ID.remove(segment.id());
      segment.close();
    }
  }

  private static final class Shared {
    final Segment segment;
    int users = 1;

    Shared(Segment segment) {
      this.segment = segment;
    }
  }
}
