package xdev.sysvdev;

import java.util.ArrayList;
import java.util.List;
import sysvdev.Endpoint;
import sysvdev.MessagingException;

/** The requests that {@code peek} may yet return, linked through themselves from the newest. */
final class Outstanding {
  /** How soon a blocked {@code peek} learns of a request that another thread has started. */
  private static final long REFRESH_MILLIS = 20;

  private final Endpoint endpoint;
  private SysVRequest newest;
  private int sleepers;
  private boolean closed;

  Outstanding(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  synchronized void add(SysVRequest request) {
    request.older = newest;
    if (newest != null) {
      newest.newer = request;
    }
    newest = request;
    if (sleepers > 0) {
      notifyAll();
    }
  }

  /** Returns whether the request was here. */
  synchronized boolean remove(SysVRequest request) {
    if (request == newest) {
      newest = request.older;
    } else if (request.newer != null) {
      request.newer.older = request.older;
    } else {
      return false;
    }
    if (request.older != null) {
      request.older.newer = request.newer;
    }
    request.older = null;
    request.newer = null;
    return true;
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }

  /** Waits until a request has completed, and removes the oldest such. */
  SysVRequest takeCompleted() {
    while (true) {
      List<SysVRequest> newestFirst = awaitSome();
      int last = newestFirst.size() - 1;
      long[] tickets = new long[last + 1];
      for (int i = 0; i <= last; i++) {
        tickets[i] = newestFirst.get(last - i).ticket;
      }
      int index = endpoint.awaitAny(tickets, REFRESH_MILLIS);
      if (index >= 0 && remove(newestFirst.get(last - index))) {
        return newestFirst.get(last - index);
      }
    }
  }

  private synchronized List<SysVRequest> awaitSome() {
    sleepers++;
    try {
      while (newest == null && !closed) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new MessagingException("interrupted with no request under way");
    } finally {
      sleepers--;
    }
    if (closed) {
      throw new MessagingException("another thread has called Finalize");
    }
    List<SysVRequest> requests = new ArrayList<>();
    for (SysVRequest request = newest; request != null; request = request.older) {
      requests.add(request);
    }
    return requests;
  }
}
