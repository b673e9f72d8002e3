package mpi;

import java.util.ArrayList;
import java.util.List;

/**
 * The receives of objects or packed data that the program has freed while they were active. Only
 * Java can decode their messages, so the end of each later call does.
 */
final class FreedReceives {
  static volatile boolean exist;

  private static final List<Request> PENDING = new ArrayList<>();

  private FreedReceives() {}

  static synchronized void add(Request request) {
    PENDING.add(request);
    exist = true;
  }

  static void deliverArrived() {
    List<Request> arrived = new ArrayList<>();
    synchronized (FreedReceives.class) {
      PENDING.removeIf(request -> request.hasResult() && arrived.add(request));
      exist = !PENDING.isEmpty();
    }
    for (Request request : arrived) {
      request.complete("Request.Free");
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
