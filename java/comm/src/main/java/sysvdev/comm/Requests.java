package sysvdev.comm;

import sysvdev.engine.Envelope;
import sysvdev.engine.MessagingException;
import sysvdev.engine.RecvBatch;
import sysvdev.engine.Selection;

/**
 * Waits for and tests arrays of requests. They may hold nulls and inactive requests, which are
 * skipped. A failure is thrown as the failed request makes it, under the name {@code call}.
 */
public final class Requests {
  /** From {@link #findAny}: no request is active. */
  public static final int NONE_ACTIVE = -1;

  /** From {@link #findAny}: no request is ready. */
  public static final int NONE_READY = -2;

  /** An array of up to this many requests is completed one by one, and a longer one in batches. */
  private static final int FEW = 4;

  /** In a longer array, a search first tries a few requests after the one found last. */
  public static final int LONG_ARRAY = 64;

  private static final int NEIGHBOURS = 8;
  private static final int[] NO_INDICES = {};

  private Requests() {}

  /** Tells whether {@link #completeAll} would return at once. */
  public static <S> boolean areReady(String call, AbstractRequest<S>[] requests) {
    Selection selection = Selection.ofThread().clear();
    AbstractRequest<S> last = collect(call, requests, 0, requests.length, selection);
    return last == null || select(last, call, selection, selection.size(), 1, 0) != 0;
  }

  /** Waits for all requests, and fills a new array with a status for each. */
  public static <S> void completeAll(
      String call, AbstractRequest<S>[] requests, S[] statuses, StatusFactory<S> factory) {
    int next = 0;
    try {
      while (next < statuses.length) {
        AbstractRequest<S> request = requests[next];
        int ended = 0;
        if (statuses.length > FEW && isActive(request) && request.type != null) {
          ended = completeBatch(call, requests, next, statuses);
        }
        if (ended == 0) {
          statuses[next] = isActive(request) ? request.complete(call) : null;
        }
        next += Math.max(ended, 1);
      }
    } catch (RuntimeException e) {
      // The program has not had these statuses, so their requests stay active.
      for (int i = 0; i < next; i++) {
        if (statuses[i] != null) {
          requests[i].restore(statuses[i]);
        }
      }
      throw e;
    }
    for (int i = 0; i < statuses.length; i++) {
      if (statuses[i] == null) {
        statuses[i] = factory.empty();
      }
    }
  }

  /** Completes a receive and some that follow it in one native call, and counts them. */
  private static <S> int completeBatch(
      String call, AbstractRequest<S>[] requests, int first, S[] statuses) {
    Communicator comm = requests[first].comm;
    try {
      Channel channel = comm.inOpenSession();
      RecvBatch batch = new RecvBatch(channel.endpoint);
      for (int i = first; i < requests.length; i++) {
        AbstractRequest<S> request = requests[i];
        if (request == null || request.comm != comm || !batch.add(request.ticket)) {
          break;
        }
      }
      int ended = batch.await();
      for (int nth = 0; nth < ended; nth++) {
        AbstractRequest<S> request = requests[first + nth];
        Envelope envelope = batch.deliver(nth, request.buffer, request.offset, request.type.layout);
        statuses[first + nth] = channel.delivered(envelope, request.type, request.statuses());
        request.deactivate();
      }
      return ended;
    } catch (MessagingException e) {
      throw requests[first].failure(call, e);
    }
  }

  /** Returns the index of a ready request without completing it, NONE_ACTIVE or NONE_READY. */
  public static <S> int findAny(String call, AbstractRequest<S>[] requests, boolean block) {
    int length = requests.length;
    Selection selection = Selection.ofThread();
    for (int index = selection.take(); index >= 0 && index < length; index = selection.take()) {
      AbstractRequest<S> request = requests[index];
      if (isActive(request) && selection.isTaken(request.comm.endpoint, request.ticket)) {
        selection.cursor = index + 1;
        return index;
      }
    }
    int first = length > LONG_ARRAY ? selection.cursor % length : 0;
    AbstractRequest<S> last = null;
    if (length > LONG_ARRAY) {
      last = collect(call, requests, first, NEIGHBOURS, selection.clear());
    }
    if (last == null || select(last, call, selection, 1, length, 0) == 0) {
      last = collect(call, requests, first, length, selection.clear());
      if (last == null) {
        return NONE_ACTIVE;
      }
      if (select(last, call, selection, 1, length, block ? Selection.FOREVER : 0) == 0) {
        return NONE_READY;
      }
    }
    int index = selection.take();
    selection.cursor = index + 1;
    return index;
  }

  /** Returns the indices of the requests that are ready, without completing them. */
  public static <S> int[] findSome(String call, AbstractRequest<S>[] requests, boolean block) {
    Selection selection = Selection.ofThread().clear();
    AbstractRequest<S> last = collect(call, requests, 0, requests.length, selection);
    long nanos = block ? Selection.FOREVER : 0;
    int found = last == null ? 0 : select(last, call, selection, 1, requests.length, nanos);
    if (found == 0) {
      return NO_INDICES;
    }
    // A copy, since decoding objects runs the program's code, which may use the selection.
    int[] indices = new int[found];
    for (int nth = 0; nth < found; nth++) {
      indices[nth] = selection.found(nth);
    }
    return indices;
  }

  /** Adds up to {@code most} active requests, going round from the first. Returns one, or null. */
  private static <S> AbstractRequest<S> collect(
      String call, AbstractRequest<S>[] requests, int first, int most, Selection selection) {
    AbstractRequest<S> last = null;
    for (int seen = 0, i = first; seen < requests.length && selection.size() < most; seen++) {
      AbstractRequest<S> request = requests[i];
      if (isActive(request)) {
        if (last == null || request.comm != last.comm) {
          last = request;
          checkOpen(last, call);
        }
        selection.add(request.ticket, i);
      }
      i = i + 1 == requests.length ? 0 : i + 1;
    }
    return last;
  }

  private static void checkOpen(AbstractRequest<?> request, String call) {
    try {
      request.comm.inOpenSession();
    } catch (MessagingException e) {
      throw request.failure(call, e);
    }
  }

  private static int select(
      AbstractRequest<?> request, String call, Selection selection,
      int least, int most, long nanos) {
    try {
      return selection.await(request.endpoint(), least, most, nanos);
    } catch (MessagingException e) {
      throw request.failure(call, e);
    }
  }

  private static boolean isActive(AbstractRequest<?> request) {
    return request != null && request.isActive();
  }
}
