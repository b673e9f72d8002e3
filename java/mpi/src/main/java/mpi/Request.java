package mpi;

import java.util.ArrayList;
import java.util.List;
import sysvdev.Endpoint;
import sysvdev.Envelope;
import sysvdev.MessagingException;
import sysvdev.Recorder;
import sysvdev.Run;

/**
 * A send or receive under way. It is active until a Wait or Test call returns its status. Arrays of
 * requests may hold nulls and inactive requests, which are skipped.
 */
public class Request {
  static final long INACTIVE = -1;

  /** Waitall completes this many requests one by one, and more in runs. */
  private static final int FEW = 4;

  final Comm comm;
  private long ticket;

  /** Where a receive goes; the datatype is null in a send. */
  private Datatype type;

  private Object buffer;
  private int offset;
  private int count;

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

  /** Takes the place of a request of the same communicator. */
  final void adopt(Request started) {
    buffer = started.buffer;
    offset = started.offset;
    count = started.count;
    type = started.type;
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
   * Withdraws a receive or synchronous send that has not been matched; other requests complete as
   * usual. Wait for the request afterwards, and ask {@link Status#Test_cancelled}.
   */
  public void Cancel() throws MPIException {
    long pending = ticket;
    try {
      if (pending > Endpoint.DONE) {
        endpoint().cancel(pending);
      }
    } catch (MessagingException e) {
      throw comm.failure("Cancel", e);
    }
  }

  /** Gives up the request. A send under way is still delivered. */
  public void Free() throws MPIException {
    if (isActive() && type != null) {
      throw comm.failure(
          "Request.Free",
          new MessagingException("the receive is active; Wait for it, after Cancel if need be"));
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
      for (Request request : Calls.given("Testall", "the array", requests)) {
        if (request != null && !request.isReady("Testall")) {
          return null;
        }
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
    while (next < statuses.length) {
      Request request = requests[next];
      int ended = 0;
      if (statuses.length > FEW && isActive(request) && request.type != null) {
        ended = request.completeRun(call, requests, next, statuses);
      }
      if (ended == 0) {
        statuses[next] = request == null ? Status.empty() : request.complete(call);
      }
      next += Math.max(ended, 1);
    }
    return statuses;
  }

  /** Completes this receive and some that follow it in one native call, and counts them. */
  private int completeRun(String call, Request[] requests, int first, Status[] statuses) {
    try {
      Channel channel = comm.channelEvenIfFreed();
      Run run = new Run(channel.endpoint);
      for (int i = first; i < requests.length; i++) {
        Request request = requests[i];
        if (request == null || request.comm != comm || !run.add(request.ticket)) {
          break;
        }
      }
      int ended = run.await();
      for (int nth = 0; nth < ended; nth++) {
        Request request = requests[first + nth];
        Envelope envelope = run.deliver(nth, request.buffer, request.offset, request.type.layout);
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
      int index = select(call, requests, block);
      if (index >= 0) {
        return completeAt(call, requests, index);
      }
      for (Request request : requests) {
        if (isActive(request)) {
          return null;
        }
      }
      return Status.empty();
    } finally {
      Calls.leave(call, start);
    }
  }

  private static Status[] some(String call, Request[] requests, boolean block) {
    long start = Recorder.enter();
    try {
      List<Status> statuses = new ArrayList<>();
      if (select(call, requests, block) >= 0) {
        for (int i = 0; i < requests.length; i++) {
          if (isActive(requests[i]) && requests[i].isReady(call)) {
            statuses.add(completeAt(call, requests, i));
          }
        }
      }
      return statuses.toArray(new Status[0]);
    } finally {
      Calls.leave(call, start);
    }
  }

  private static Status completeAt(String call, Request[] requests, int index) {
    Status status = requests[index].complete(call);
    status.index = index;
    return status;
  }

  /** Returns the index of an active request that is ready, or -1. */
  private static int select(String call, Request[] requests, boolean block) {
    long[] tickets = new long[Calls.given(call, "the array", requests).length];
    Request last = null;
    try {
      Endpoint endpoint = null;
      for (int i = 0; i < tickets.length; i++) {
        tickets[i] = requests[i] == null ? INACTIVE : requests[i].ticket;
        if (tickets[i] != INACTIVE) {
          last = requests[i];
          endpoint = last.endpoint();
        }
      }
      return endpoint == null ? -1 : endpoint.awaitAny(tickets, block ? -1 : 0);
    } catch (MessagingException e) {
      throw last.comm.failure(call, e);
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

  private Status complete(String call) {
    if (!isActive()) {
      return Status.empty();
    }
    try {
      Channel channel = comm.channelEvenIfFreed();
      if (ticket == Endpoint.DONE) {
        return type == null ? Status.empty() : Status.ofNobody();
      }
      if (type != null) {
        return channel.await(ticket, buffer, offset, count, type);
      }
      return channel.endpoint.await(ticket).cancelled() ? Status.ofCancelled() : Status.empty();
    } catch (MessagingException e) {
      throw comm.failure(call, e);
    } finally {
      deactivate();
    }
  }

  private void deactivate() {
    ticket = INACTIVE;
    buffer = null;
  }
}
