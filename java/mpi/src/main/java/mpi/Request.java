package mpi;

import sysvdev.comm.AbstractRequest;
import sysvdev.comm.Communicator;
import sysvdev.comm.Requests;
import sysvdev.comm.Session;
import sysvdev.comm.StatusFactory;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;

/**
 * A send, receive or collective under way. It is active until a Wait or Test call returns its
 * status. Arrays of requests may hold nulls and inactive requests, which are skipped. An interrupt
 * ends a Wait call with an exception, and leaves its requests active.
 */
public class Request extends AbstractRequest<Status> {
  private static final Status[] NO_STATUSES = {};

  /** Creates an inactive request. */
  Request(Communicator on) {
    super(on, INACTIVE);
  }

  /** Creates the request of a send or a collective that has been started. */
  Request(Communicator on, long ticket) {
    super(on, ticket);
  }

  private Request(Communicator on, Object buffer, int offset, int count, Datatype type) {
    super(on, buffer, offset, count, type);
  }

  static Request ofReceive(
      Communicator on, Object buffer, int offset, int count, Datatype type, int source, int tag) {
    long ticket = on.tryIrecv(buffer, offset, count, type, source, tag);
    Request request = new Request(on, buffer, offset, count, type);
    request.startReceive(ticket, source, tag);
    return request;
  }

  @Override
  protected final StatusFactory<Status> statuses() {
    return Statuses.FACTORY;
  }

  @Override
  protected final AbstractRequest<Status> newInactive(Communicator on) {
    return new Request(on);
  }

  @Override
  protected final RuntimeException failure(String call, MessagingException cause, Communicator on) {
    return Calls.failure(call, cause, on);
  }

  /** Waits for the request and returns its status, which is empty if the request is inactive. */
  public Status Wait() throws MPIException {
    long start = Recorder.enter();
    try {
      return complete("Wait");
    } finally {
      Session.leave(start);
    }
  }

  /** Returns what {@link #Wait} would if that need not wait, and otherwise null. */
  public Status Test() throws MPIException {
    long start = Recorder.enter();
    try {
      return test("Test");
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Withdraws a receive or synchronous send that has not been matched, or a send that has not left
   * this rank. Wait for the request afterwards, which does not depend on the other rank's calls,
   * and ask {@link Status#Test_cancelled}.
   */
  public void Cancel() throws MPIException {
    cancelTransfer("Cancel");
  }

  /**
   * Gives up the request. A send under way is still delivered, and a receive still fills its
   * buffer.
   */
  public void Free() throws MPIException {
    freeHandle("Request.Free");
  }

  /** Tells whether the request is spent: it has completed, or has been freed. */
  public boolean Is_null() throws MPIException {
    return !isActive();
  }

  /** Exists for programs that call it; the garbage collector needs no help. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() throws MPIException {}

  /**
   * Waits for all requests, and returns a status for each.
   *
   * @param requests the requests, among which may be nulls and inactive ones
   */
  public static Status[] Waitall(Request[] requests) throws MPIException {
    long start = Recorder.enter();
    try {
      return completeAll("Waitall", requests);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Returns what {@link #Waitall} would if that need not wait. Otherwise returns null.
   *
   * @param requests the requests, among which may be nulls and inactive ones
   */
  public static Status[] Testall(Request[] requests) throws MPIException {
    long start = Recorder.enter();
    try {
      Calls.given("Testall", "the array", requests);
      return Requests.areReady("Testall", requests) ? completeAll("Testall", requests) : null;
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Waits for one request. The status's {@code index} tells which, and is {@link MPI#UNDEFINED} if
   * none is active.
   *
   * @param requests the requests, among which may be nulls and inactive ones
   */
  public static Status Waitany(Request[] requests) throws MPIException {
    return any("Waitany", requests, true);
  }

  /**
   * Returns what {@link #Waitany} would if that need not wait, and otherwise null.
   *
   * @param requests the requests, among which may be nulls and inactive ones
   */
  public static Status Testany(Request[] requests) throws MPIException {
    return any("Testany", requests, false);
  }

  /**
   * Waits for at least one request, and returns a status with an {@code index} for each that has
   * completed. Returns null if none is active.
   *
   * @param requests the requests, among which may be nulls and inactive ones
   */
  public static Status[] Waitsome(Request[] requests) throws MPIException {
    Status[] statuses = some("Waitsome", requests, true);
    return statuses.length == 0 ? null : statuses;
  }

  /**
   * Returns a status with an {@code index} for each request that has completed, possibly none.
   *
   * @param requests the requests, among which may be nulls and inactive ones
   */
  public static Status[] Testsome(Request[] requests) throws MPIException {
    return some("Testsome", requests, false);
  }

  private static Status[] completeAll(String call, Request[] requests) {
    Status[] statuses = new Status[Calls.given(call, "the array", requests).length];
    Requests.completeAll(call, requests, statuses, Statuses.FACTORY);
    return statuses;
  }

  private static Status any(String call, Request[] requests, boolean block) {
    long start = Recorder.enter();
    try {
      int index = Requests.findAny(call, Calls.given(call, "the array", requests), block);
      if (index < 0) {
        return index == Requests.NONE_ACTIVE ? Statuses.FACTORY.empty() : null;
      }
      return completeAt(call, requests, index);
    } finally {
      Session.leave(start);
    }
  }

  private static Status[] some(String call, Request[] requests, boolean block) {
    long start = Recorder.enter();
    try {
      int[] indices = Requests.findSome(call, Calls.given(call, "the array", requests), block);
      Status[] statuses = indices.length == 0 ? NO_STATUSES : new Status[indices.length];
      for (int nth = 0; nth < indices.length; nth++) {
        statuses[nth] = completeAt(call, requests, indices[nth]);
      }
      return statuses;
    } finally {
      Session.leave(start);
    }
  }

  private static Status completeAt(String call, Request[] requests, int index) {
    Status status = requests[index].complete(call);
    status.index = index;
    return status;
  }
}
