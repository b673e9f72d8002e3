package mpi;

import java.util.ArrayList;
import java.util.List;
import sysvdev.Endpoint;
import sysvdev.Envelope;
import sysvdev.MessagingException;
import sysvdev.Recorder;
import sysvdev.Transfer;

/**
 * A send or receive under way. It is active until a Wait or Test call returns its status. Arrays of
 * requests may hold nulls and inactive requests, which are skipped.
 */
public class Request {
  /** Waitall completes this many requests one by one, and more in runs. */
  private static final int FEW = 4;

  private Comm comm;
  private boolean active;

  /** Null in an active request that was complete from the start. */
  private Transfer transfer;

  /** Where a receive goes; the datatype is null in a send. */
  private Datatype type;

  private Object buffer;
  private int offset;
  private int count;

  Request() {}

  final Request sending(Comm on, Transfer started) {
    comm = on;
    transfer = started;
    active = true;
    return this;
  }

  final Request receiving(Comm on, Transfer started, Object buf, int from, int most, Datatype of) {
    buffer = buf;
    offset = from;
    count = most;
    type = of;
    return sending(on, started);
  }

  final boolean isActive() {
    return active;
  }

  private static boolean isActive(Request request) {
    return request != null && request.active;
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
    Transfer pending = transfer;
    try {
      if (pending != null) {
        endpoint().cancel(pending);
      }
    } catch (MessagingException e) {
      throw comm.failure("Cancel", e);
    }
  }

  /** Gives up the request. A send under way is still delivered. */
  public void Free() throws MPIException {
    if (active && type != null) {
      throw comm.failure(
          "Request.Free",
          new MessagingException("the receive is active; Wait for it, after Cancel if need be"));
    }
    deactivate();
  }

  /** Tells whether the request is spent: it has completed, or has been freed. */
  public boolean Is_null() throws MPIException {
    return !active;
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
    Transfer[] receives = null;
    int next = 0;
    while (next < statuses.length) {
      Request request = requests[next];
      int ended = 0;
      if (statuses.length > FEW && request != null && request.isReceiving()) {
        receives = receives == null ? receivesOf(requests, request.comm) : receives;
        ended = request.completeRun(call, requests, receives, next, statuses);
      }
      if (ended == 0) {
        statuses[next] = request == null ? Status.empty() : request.complete(call);
      }
      next += Math.max(ended, 1);
    }
    return statuses;
  }

  private boolean isReceiving() {
    return type != null && transfer != null;
  }

  private static Transfer[] receivesOf(Request[] requests, Comm comm) {
    Transfer[] receives = new Transfer[requests.length];
    for (int i = 0; i < receives.length; i++) {
      Request request = requests[i];
      if (request != null && request.comm == comm && request.isReceiving()) {
        receives[i] = request.transfer;
      }
    }
    return receives;
  }

  /** Completes this request and some that follow it in one native call, and counts them. */
  private int completeRun(
      String call, Request[] requests, Transfer[] receives, int first, Status[] statuses) {
    try {
      Channel channel = comm.channelEvenIfFreed();
      int ended = channel.endpoint.awaitRun(receives, first);
      for (int nth = 0; nth < ended; nth++) {
        Request request = requests[first + nth];
        Envelope envelope = channel.endpoint.ended(receives[first + nth], nth);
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
    Transfer[] transfers = new Transfer[Calls.given(call, "the array", requests).length];
    Request last = null;
    try {
      Endpoint endpoint = null;
      for (int i = 0; i < transfers.length; i++) {
        if (isActive(requests[i])) {
          last = requests[i];
          endpoint = last.endpoint();
          transfers[i] = last.transfer;
          if (transfers[i] == null) {
            return i;
          }
        }
      }
      return endpoint == null ? -1 : endpoint.awaitAny(transfers, block ? -1 : 0);
    } catch (MessagingException e) {
      throw last.comm.failure(call, e);
    }
  }

  private Endpoint endpoint() {
    return comm.channelEvenIfFreed().endpoint;
  }

  private boolean isReady(String call) {
    try {
      return transfer == null || endpoint().test(transfer);
    } catch (MessagingException e) {
      throw comm.failure(call, e);
    }
  }

  private Status complete(String call) {
    if (!active) {
      return Status.empty();
    }
    try {
      Channel channel = comm.channelEvenIfFreed();
      if (transfer == null) {
        return type == null ? Status.empty() : Status.ofNobody();
      }
      Envelope envelope = channel.endpoint.await(transfer);
      if (type != null) {
        return channel.finish(envelope, buffer, offset, count, type);
      }
      return envelope.cancelled() ? Status.ofCancelled() : Status.empty();
    } catch (MessagingException e) {
      throw comm.failure(call, e);
    } finally {
      deactivate();
    }
  }

  private void deactivate() {
    active = false;
    transfer = null;
    buffer = null;
  }
}
