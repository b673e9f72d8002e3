package mpi;

import sysvdev.engine.Endpoint;
import sysvdev.engine.Envelope;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;
import sysvdev.engine.RecvBatch;
import sysvdev.engine.Selection;
import sysvdev.engine.WaitInterruptedException;

/**
 * A send or receive under way. It is active until a Wait or Test call returns its status. Arrays of
 * requests may hold nulls and inactive requests, which are skipped. An interrupt ends a Wait call
 * with an exception, and leaves its requests active.
 */
public class Request {
  static final long INACTIVE = -1;

  /** Waitall completes this many requests one by one, and more in batches. */
  private static final int FEW = 4;

  /** In a longer array, Waitany and Testany first try a few requests after the one found last. */
  private static final int LONG_ARRAY = 64;

  private static final int NEIGHBOURS = 8;
  private static final Status[] NO_STATUSES = {};

  final Comm comm;
  private long ticket;

  /** Where a receive goes; the datatype is null in a send. */
  private Datatype type;

  private Object buffer;
  private int offset;
  private int count;

  /** Null, the envelope that the endpoint will fill in, or a status that is due to the program. */
  private Object result;

  /** Set before the endpoint hears of it, since another thread may be waiting. */
  private boolean isCancelAsked;

  Request(Comm comm, long ticket, Object buffer, int offset, int count, Datatype type) {
    this.comm = comm;
    this.ticket = ticket;
    this.buffer = buffer;
    this.offset = offset;
    this.count = count;
    this.type = type;
  }

  static Request ofSend(Comm comm, long ticket) {
    return new Request(comm, ticket, null, 0, 0, null);
  }

  final Request expecting(Envelope envelope) {
    result = envelope;
    return this;
  }

  /** Tells whether the endpoint has filled in the envelope. */
  final boolean hasResult() {
    return result instanceof Envelope envelope && !envelope.cancelled();
  }

  /** Takes the place of a request of the same communicator. */
  final void adopt(Request started) {
    buffer = started.buffer;
    offset = started.offset;
    count = started.count;
    type = started.type;
    result = started.result;
    isCancelAsked = started.isCancelAsked;
    ticket = started.ticket;
  }

  final boolean isActive() {
    return ticket != INACTIVE;
  }

  private static boolean isActive(Request request) {
    return request != null && request.isActive();
  }

  /** Waits for the request and returns its status, which is empty if the request is inactive. */
  public Status Wait() throws MPIException {
    long start = Recorder.enter();
    try {
      return complete("Wait");
    } finally {
      Calls.leave("Wait", start);
    }
  }

  /** Returns what {@link #Wait} would if that need not wait, and otherwise null. */
  public Status Test() throws MPIException {
    long start = Recorder.enter();
    try {
      return isReady("Test") ? complete("Test") : null;
    } finally {
      Calls.leave("Test", start);
    }
  }

  /**
   * Withdraws a receive or synchronous send that has not been matched, or a send that has not left
   * this rank. Wait for the request afterwards, which does not depend on the other rank's calls,
   * and ask {@link Status#Test_cancelled}.
   */
  public void Cancel() throws MPIException {
    long pending = ticket;
    try {
      if (pending > Endpoint.DONE) {
        isCancelAsked = true;
        endpoint().cancel(pending);
      }
    } catch (MessagingException e) {
      throw comm.failure("Cancel", e);
    }
  }

  /**
   * Gives up the request. A send under way is still delivered, and a receive still fills its
   * buffer.
   */
  public void Free() throws MPIException {
    try {
      if (ticket > Endpoint.DONE && type != null && !type.primitive) {
        Request heir = ofSend(comm, INACTIVE);
        heir.adopt(this);
        FreedReceives.add(heir);
      } else if (ticket > Endpoint.DONE && comm.isOpen()) {
        endpoint().free(ticket, buffer, offset, count, type == null ? null : type.layout);
      }
    } catch (MessagingException e) {
      throw comm.failure("Request.Free", e);
    }
    deactivate();
  }

  /** Tells whether the request is spent: it has completed, or has been freed. */
  public boolean Is_null() throws MPIException {
    return !isActive();
  }

  /** Exists for programs that call it; the garbage collector needs no help. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() throws MPIException {}

  /** Waits for all requests, and returns a status for each. */
  public static Status[] Waitall(Request[] requests) throws MPIException {
    long start = Recorder.enter();
    try {
      return completeAll("Waitall", requests);
    } finally {
      Calls.leave("Waitall", start);
    }
  }

  /** Returns what {@link #Waitall} would if that need not wait. Otherwise returns null. */
  public static Status[] Testall(Request[] requests) throws MPIException {
    long start = Recorder.enter();
    try {
      int active = Calls.given("Testall", "the array", requests).length;
      Selection selection = Selection.start();
      Request last = collect("Testall", requests, 0, active, selection);
      if (last != null && last.select("Testall", selection, selection.size(), 1, 0) == 0) {
        return null;
      }
      return completeAll("Testall", requests);
    } finally {
      Calls.leave("Testall", start);
    }
  }

  /**
   * Waits for one request. The status's {@code index} tells which, and is {@link MPI#UNDEFINED} if
   * none is active.
   */
  public static Status Waitany(Request[] requests) throws MPIException {
    return any("Waitany", requests, true);
  }

  /** Returns what {@link #Waitany} would if that need not wait, and otherwise null. */
  public static Status Testany(Request[] requests) throws MPIException {
    return any("Testany", requests, false);
  }

  /**
   * Waits for at least one request, and returns a status with an {@code index} for each that has
   * completed. Returns null if none is active.
   */
  public static Status[] Waitsome(Request[] requests) throws MPIException {
    Status[] statuses = some("Waitsome", requests, true);
    return statuses.length == 0 ? null : statuses;
  }

  /** Returns a status with an {@code index} for each request that has completed, possibly none. */
  public static Status[] Testsome(Request[] requests) throws MPIException {
    return some("Testsome", requests, false);
  }

  private static Status[] completeAll(String call, Request[] requests) {
    Status[] statuses = new Status[Calls.given(call, "the array", requests).length];
    int next = 0;
    try {
      while (next < statuses.length) {
        Request request = requests[next];
        int ended = 0;
        if (statuses.length > FEW && isActive(request) && request.type != null) {
          ended = request.completeBatch(call, requests, next, statuses);
        }
        if (ended == 0) {
          statuses[next] = isActive(request) ? request.complete(call) : null;
        }
        next += Math.max(ended, 1);
      }
    } catch (MPIException e) {
      // The program has not had these statuses, so their requests stay active.
      for (int i = 0; i < next; i++) {
        if (statuses[i] != null) {
          requests[i].ticket = Endpoint.DONE;
          requests[i].result = statuses[i];
        }
      }
      throw e;
    }
    for (int i = 0; i < statuses.length; i++) {
      if (statuses[i] == null) {
        statuses[i] = Status.empty();
      }
    }
    return statuses;
  }

  /** Completes this receive and some that follow it in one native call, and counts them. */
  private int completeBatch(String call, Request[] requests, int first, Status[] statuses) {
    try {
      Channel channel = comm.channelEvenIfFreed();
      RecvBatch batch = new RecvBatch(channel.endpoint);
      for (int i = first; i < requests.length; i++) {
        Request request = requests[i];
        if (request == null || request.comm != comm || !batch.add(request.ticket)) {
          break;
        }
      }
      int ended = batch.await();
      for (int nth = 0; nth < ended; nth++) {
        Request request = requests[first + nth];
        Envelope envelope = batch.deliver(nth, request.buffer, request.offset, request.type.layout);
        statuses[first + nth] = channel.delivered(envelope, request.type);
        request.deactivate();
      }
      return ended;
    } catch (MessagingException e) {
      throw comm.failure(call, e);
    }
  }

  private static Status any(String call, Request[] requests, boolean block) {
    long start = Recorder.enter();
    try {
      int length = Calls.given(call, "the array", requests).length;
      Selection selection = Selection.start();
      int first = length > LONG_ARRAY ? selection.cursor % length : 0;
      Request last = null;
      if (length > LONG_ARRAY) {
        last = collect(call, requests, first, NEIGHBOURS, selection);
      }
      if (last == null || last.select(call, selection, 1, 1, 0) == 0) {
        last = collect(call, requests, first, length, Selection.start());
        if (last == null) {
          return Status.empty();
        }
        if (last.select(call, selection, 1, 1, block ? Selection.FOREVER : 0) == 0) {
          return null;
        }
      }
      int index = selection.found(0);
      selection.cursor = index + 1;
      return completeAt(call, requests, index);
    } finally {
      Calls.leave(call, start);
    }
  }

  private static Status[] some(String call, Request[] requests, boolean block) {
    long start = Recorder.enter();
    try {
      int length = Calls.given(call, "the array", requests).length;
      Selection selection = Selection.start();
      Request last = collect(call, requests, 0, length, selection);
      int found =
          last == null ? 0 : last.select(call, selection, 1, length, block ? Selection.FOREVER : 0);
      if (found == 0) {
        return NO_STATUSES;
      }
      // Decoding objects runs the program's code, which may use the selection.
      int[] indices = new int[found];
      for (int nth = 0; nth < found; nth++) {
        indices[nth] = selection.found(nth);
      }
      Status[] statuses = new Status[found];
      for (int nth = 0; nth < found; nth++) {
        statuses[nth] = completeAt(call, requests, indices[nth]);
      }
      return statuses;
    } finally {
      Calls.leave(call, start);
    }
  }

  private static Status completeAt(String call, Request[] requests, int index) {
    Status status = requests[index].complete(call);
    status.index = index;
    return status;
  }

  /** Adds up to {@code most} active requests, going round from the first. Returns one, or null. */
  private static Request collect(
      String call, Request[] requests, int first, int most, Selection selection) {
    Request last = null;
    for (int seen = 0, i = first; seen < requests.length && selection.size() < most; seen++) {
      Request request = requests[i];
      if (isActive(request)) {
        if (last == null || request.comm != last.comm) {
          last = request;
          last.checkOpen(call);
        }
        selection.add(request.ticket, i);
      }
      i = i + 1 == requests.length ? 0 : i + 1;
    }
    return last;
  }

  private void checkOpen(String call) {
    try {
      comm.channelEvenIfFreed();
    } catch (MessagingException e) {
      throw comm.failure(call, e);
    }
  }

  private int select(String call, Selection selection, int least, int most, long nanos) {
    try {
      return selection.await(endpoint(), least, most, nanos);
    } catch (MessagingException e) {
      throw comm.failure(call, e);
    }
  }

  private Endpoint endpoint() {
    return comm.channelEvenIfFreed().endpoint;
  }

  private boolean isReady(String call) {
    try {
      return ticket <= Endpoint.DONE || endpoint().test(ticket);
    } catch (MessagingException e) {
      throw comm.failure(call, e);
    }
  }

  final Status complete(String call) {
    if (!isActive()) {
      return Status.empty();
    }
    boolean isEnded = true;
    try {
      return await(comm.channelEvenIfFreed());
    } catch (MessagingException e) {
      isEnded = !(e instanceof WaitInterruptedException);
      throw comm.failure(call, e);
    } finally {
      if (isEnded) {
        deactivate();
      }
    }
  }

  private Status await(Channel channel) {
    if (ticket == Endpoint.DONE) {
      return result instanceof Status due ? due : type == null ? Status.empty() : Status.ofNobody();
    }
    if (type == null) {
      boolean isCancelled = channel.endpoint.await(ticket, true).cancelled();
      return isCancelled ? Status.ofCancelled() : Status.empty();
    }
    Object target = buffer;
    Object filled = result;
    Envelope envelope = channel.endpoint.await(ticket, target, offset, type.layout, true);
    if (envelope.cancelled() && filled != null) {
      envelope = (Envelope) filled;
    }
    if (envelope.cancelled() && !isCancelAsked) {
      throw new MessagingException(
          "the request has already been waited for; wait for a request once, on one thread");
    }
    return channel.finish(envelope, target, offset, count, type);
  }

  private void deactivate() {
    ticket = INACTIVE;
    buffer = null;
    if (result != null) {
      result = null;
    }
  }
}
