package xdev.sysvdev;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import mpjbuf.BufferFactory;
import mpjbuf.RawBuffer;
import sysvdev.engine.Endpoint;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Selection;

/**
 * The requests that {@code peek} may yet return, linked from the newest. Most are held weakly, so
 * that a request which the program drops can be garbage collected.
 */
final class Outstanding {
  /** How soon a blocked {@code peek} learns of a request that another thread has started. */
  private static final long REFRESH_NANOS = 20_000_000;

  private final Endpoint endpoint;
  private final ReferenceQueue<SysVRequest> forgotten = new ReferenceQueue<>();

  /** Receives whose requests were garbage collected. Each still matches one message. */
  private final Queue<Entry> orphans = new ArrayDeque<>();

  private Entry newest;
  private int sleepers;
  private boolean closed;

  /** A request's place in the list. */
  final class Entry extends WeakReference<SysVRequest> {
    private final long ticket;
    private final boolean receives;
    private Entry older;
    private Entry newer;
    private boolean freed;

    /** A strong reference to a receive, which the program may find again through {@code peek}. */
    private SysVRequest kept;

    /** The pool's block that a receive fills, if only its handler would return it. */
    private RawBuffer block;

    Entry(SysVRequest request, long ticket, boolean receives) {
      super(request, forgotten);
      this.ticket = ticket;
      this.receives = receives;
      kept = receives ? request : null;
    }

    /** Drops the strong reference, so that the request can be garbage collected. */
    void weaken() {
      kept = null;
    }
  }

  Outstanding(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  void add(Entry entry) {
    boolean hasOrphans = link(entry);
    // Polling two orphans for each new request keeps their queue from growing.
    for (int i = 0; hasOrphans && i < 2; i++) {
      hasOrphans = pollOrphan();
    }
  }

  /** Notes the block to return to the pool if the request is garbage collected. */
  synchronized void reclaim(Entry entry, RawBuffer block) {
    entry.block = block;
  }

  /** Hides a request from {@code peek}. A receive stays listed, to become an orphan later. */
  synchronized void free(Entry entry) {
    entry.weaken();
    entry.freed = true;
    if (!entry.receives) {
      remove(entry);
    }
  }

  /** Returns whether there are orphans. */
  private synchronized boolean link(Entry entry) {
    for (Entry gone; (gone = (Entry) forgotten.poll()) != null; ) {
      if (remove(gone) && gone.receives) {
        orphans.add(gone);
      }
    }
    entry.older = newest;
    if (newest != null) {
      newest.newer = entry;
    }
    newest = entry;
    if (sleepers > 0) {
      notifyAll();
    }
    return !orphans.isEmpty();
  }

  /** Returns whether the request was here. */
  synchronized boolean remove(Entry entry) {
    if (entry == newest) {
      newest = entry.older;
    } else if (entry.newer != null) {
      entry.newer.older = entry.older;
    } else {
      return false;
    }
    if (entry.older != null) {
      entry.older.newer = entry.newer;
    }
    entry.older = null;
    entry.newer = null;
    return true;
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }

  /** Completes the next orphan if its message has arrived. Returns false if there is none. */
  private boolean pollOrphan() {
    Entry orphan;
    synchronized (this) {
      orphan = orphans.poll();
    }
    if (orphan == null) {
      return false;
    }
    try {
      if (!endpoint.test(orphan.ticket)) {
        synchronized (this) {
          return orphans.add(orphan);
        }
      }
      if (orphan.block != null) {
        BufferFactory.destroy(orphan.block);
      }
      endpoint.await(orphan.ticket, false);
      return true;
    } catch (MessagingException e) {
      // The receive had completed already or has failed, and there is no caller to report it to.
      return true;
    }
  }

  /** Waits until a request has completed, and removes the oldest completed one. */
  SysVRequest takeCompleted() {
    while (true) {
      List<SysVRequest> newestFirst = awaitSome();
      Selection selection = Selection.ofThread().clear();
      for (int i = newestFirst.size() - 1; i >= 0; i--) {
        selection.add(newestFirst.get(i).entry.ticket, i);
      }
      if (selection.await(endpoint, 1, 1, REFRESH_NANOS) > 0) {
        SysVRequest request = newestFirst.get(selection.found(0));
        if (remove(request.entry)) {
          return request;
        }
      }
    }
  }

  private synchronized List<SysVRequest> awaitSome() {
    List<SysVRequest> requests = new ArrayList<>();
    sleepers++;
    try {
      while (!closed) {
        for (Entry entry = newest; entry != null; entry = entry.older) {
          SysVRequest request = entry.get();
          if (request != null && !entry.freed) {
            requests.add(request);
          }
        }
        if (!requests.isEmpty()) {
          return requests;
        }
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new MessagingException("interrupted with no request under way");
    } finally {
      sleepers--;
    }
    throw new MessagingException("another thread has called Finalize");
  }
}
