package sysvdev.comm;

import java.util.ArrayList;
import java.util.List;

/**
 * The receives of objects or packed data that the program has freed while they were active. Only
 * Java can decode their messages, so the end of each later call does.
 */
final class FreedReceives {
  static volatile boolean exist;

  private static final List<Freed> PENDING = new ArrayList<>();

  /** The call that freed the request names a failure to deliver its message. */
  private record Freed(AbstractRequest<?> request, String call) {}

  private FreedReceives() {}

  static synchronized void add(AbstractRequest<?> request, String call) {
    PENDING.add(new Freed(request, call));
    exist = true;
  }

  static void deliverArrived() {
    List<Freed> arrived = new ArrayList<>();
    synchronized (FreedReceives.class) {
      PENDING.removeIf(freed -> freed.request.hasResult() && arrived.add(freed));
      exist = !PENDING.isEmpty();
    }
    for (Freed freed : arrived) {
      freed.request.complete(freed.call);
    }
  }

  static void finish() {
    if (exist) {
      deliverArrived();
      synchronized (FreedReceives.class) {
        PENDING.clear();
        exist = false;
      }
    }
  }
}
