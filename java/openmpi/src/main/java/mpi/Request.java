package mpi;

import java.util.Arrays;
import sysvdev.comm.AbstractRequest;
import sysvdev.comm.Communicator;
import sysvdev.comm.Requests;
import sysvdev.comm.Session;
import sysvdev.comm.StatusFactory;
import sysvdev.comm.ThreadTask;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;

/**
 * A non-blocking call under way. It is active until a wait or a test finds it complete. An
 * interrupt ends a wait with an exception, and leaves the request active.
 */
public class Request extends AbstractRequest<Status> implements Freeable {
  private static final Status[] NO_STATUSES = {};

  /** Creates an inactive request. */
  Request(Communicator on) {
    super(on, INACTIVE);
  }

  /** Creates the request of a send or a collective that has been started. */
  Request(Communicator on, long ticket) {
    super(on, ticket);
  }

  Request(Communicator on, ThreadTask task) {
    super(on, task);
  }

  private Request(Communicator on, Object buffer, int count, Datatype type) {
    super(on, buffer, 0, count, type);
  }

  /** The source and the tag have been translated. */
  static Request ofReceive(
      Communicator on, Object buffer, int count, Datatype type, int source, int tag) {
    long ticket = on.tryIrecv(buffer, 0, count, type, source, tag);
    Request request = new Request(on, buffer, count, type);
    request.startReceive(ticket, source, tag);
    return request;
  }

  /** Returns the request of a call that has done all its work. */
  static Request completed(Communicator on, Status status) {
    Request request = new Request(on);
    request.restore(status);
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
    return new Calls.Carrier(Calls.failure(call, cause, on));
  }

  /** Gives up the request. A send is still delivered, and a receive still fills its buffer. */
  @Override
  public void free() throws MPIException {
    Calls.run("Request.free", () -> freeHandle("Request.free"));
  }

  /**
   * Withdraws a receive or a synchronous send that has not been matched, or a send that has not
   * left this rank. Wait for the request afterwards, and ask {@link Status#isCancelled}.
   */
  public final void cancel() throws MPIException {
    Calls.run("cancel", () -> {
      if (isSpent()) {
        throw new MessagingException(
            ErrorClass.REQUEST, "the request has completed or been freed; ask isNull() first");
      }
      cancelTransfer("cancel");
    });
  }

  /** Tells whether the request has been freed or, unless it is persistent, has completed. */
  public final boolean isNull() {
    return isSpent();
  }

  boolean isSpent() {
    return !isActive();
  }

  /** Waits for the request and returns its status, which is empty if the request is inactive. */
  public final Status waitStatus() throws MPIException {
    return await("waitStatus");
  }

  /** Waits for the request. */
  public final void waitFor() throws MPIException {
    await("waitFor");
  }

  private Status await(String call) throws MPIException {
    long start = Recorder.enter();
    try {
      return complete(call);
    } catch (Calls.Carrier e) {
      throw e.failure;
    } finally {
      Session.leave(start);
    }
  }

  /** Returns what {@link #waitStatus} would if that need not wait, and otherwise null. */
  public final Status testStatus() throws MPIException {
    return poll("testStatus");
  }

  /** Does what {@link #testStatus} does, but leaves the request active. */
  public final Status getStatus() throws MPIException {
    boolean wasActive = isActive();
    Status status = poll("getStatus");
    if (wasActive && status != null) {
      restore(status);
    }
    return status;
  }

  /** Completes the request if that needs no wait, and tells whether it did. */
  public final boolean test() throws MPIException {
    return poll("test") != null;
  }

  private Status poll(String call) throws MPIException {
    long start = Recorder.enter();
    try {
      return test(call);
    } catch (Calls.Carrier e) {
      throw e.failure;
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Waits for one request. The status's index tells which, and is UNDEFINED if none is active.
   *
   * @param requests the requests; inactive ones are skipped
   */
  public static Status waitAnyStatus(Request[] requests) throws MPIException {
    return any("waitAnyStatus", requests, true);
  }

  /**
   * Waits for one request and returns its index, or {@link MPI#UNDEFINED} if none is active.
   *
   * @param requests the requests; inactive ones are skipped
   */
  public static int waitAny(Request[] requests) throws MPIException {
    return any("waitAny", requests, true).index;
  }

  /**
   * Returns what {@link #waitAnyStatus} would if that need not wait, and otherwise null.
   *
   * @param requests the requests; inactive ones are skipped
   */
  public static Status testAnyStatus(Request[] requests) throws MPIException {
    return any("testAnyStatus", requests, false);
  }

  /**
   * Returns what {@link #waitAny} would if that need not wait, and otherwise UNDEFINED.
   *
   * @param requests the requests; inactive ones are skipped
   */
  public static int testAny(Request[] requests) throws MPIException {
    Status status = any("testAny", requests, false);
    return status == null ? MPI.UNDEFINED : status.index;
  }

  /**
   * Waits for all requests, and returns a status for each.
   *
   * @param requests the requests; inactive ones are skipped
   */
  public static Status[] waitAllStatus(Request[] requests) throws MPIException {
    return all("waitAllStatus", requests, true);
  }

  /**
   * Waits for all requests.
   *
   * @param requests the requests; inactive ones are skipped
   */
  public static void waitAll(Request[] requests) throws MPIException {
    all("waitAll", requests, true);
  }

  /**
   * Returns what {@link #waitAllStatus} would if that need not wait, and otherwise null.
   *
   * @param requests the requests; inactive ones are skipped
   */
  public static Status[] testAllStatus(Request[] requests) throws MPIException {
    return all("testAllStatus", requests, false);
  }

  /**
   * Completes all requests if that needs no wait, and tells whether it did.
   *
   * @param requests the requests; inactive ones are skipped
   */
  public static boolean testAll(Request[] requests) throws MPIException {
    return all("testAll", requests, false) != null;
  }

  /**
   * Waits for one request or more, and returns their statuses; null if none is active.
   *
   * @param requests the requests; inactive ones are skipped
   */
  public static Status[] waitSomeStatus(Request[] requests) throws MPIException {
    return some("waitSomeStatus", requests, true);
  }

  /**
   * Waits for one request or more, and returns their indices; null if none is active.
   *
   * @param requests the requests; inactive ones are skipped
   */
  public static int[] waitSome(Request[] requests) throws MPIException {
    return indices(some("waitSome", requests, true));
  }

  /**
   * Returns the statuses of the requests that are complete; null if none is active.
   *
   * @param requests the requests; inactive ones are skipped
   */
  public static Status[] testSomeStatus(Request[] requests) throws MPIException {
    return some("testSomeStatus", requests, false);
  }

  /**
   * Returns the indices of the requests that are complete; null if none is active.
   *
   * @param requests the requests; inactive ones are skipped
   */
  public static int[] testSome(Request[] requests) throws MPIException {
    return indices(some("testSome", requests, false));
  }

  private static int[] indices(Status[] statuses) {
    if (statuses == null) {
      return null;
    }
    int[] indices = new int[statuses.length];
    Arrays.setAll(indices, nth -> statuses[nth].index);
    return indices;
  }

  /** Refuses Java's null, and tells whether any request is active. */
  static boolean check(Request[] requests) {
    boolean isAnyActive = false;
    for (Request request : Calls.given(ErrorClass.REQUEST, "the array", requests)) {
      if (request == null) {
        throw new MessagingException(
            ErrorClass.REQUEST, "the array holds null; put MPI.REQUEST_NULL in unused places");
      }
      isAnyActive |= request.isActive();
    }
    return isAnyActive;
  }

  private static Status[] all(String call, Request[] requests, boolean block) throws MPIException {
    long start = Recorder.enter();
    try {
      check(requests);
      if (!block && !Requests.areReady(call, requests)) {
        return null;
      }
      Status[] statuses = new Status[requests.length];
      Requests.completeAll(call, requests, statuses, Statuses.FACTORY);
      return statuses;
    } catch (MessagingException e) {
      throw Calls.failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  private static Status any(String call, Request[] requests, boolean block) throws MPIException {
    long start = Recorder.enter();
    try {
      // A scan at each call would make draining a long array quadratic.
      if (requests == null || requests.length <= Requests.LONG_ARRAY) {
        check(requests);
      }
      int index = Requests.findAny(call, requests, block);
      if (index == Requests.NONE_ACTIVE) {
        check(requests);
      } else if (index == Requests.NONE_READY) {
        return null;
      }
      Status status = index < 0 ? Statuses.FACTORY.empty() : requests[index].complete(call);
      status.index = index < 0 ? MPI.UNDEFINED : index;
      return status;
    } catch (MessagingException e) {
      throw Calls.failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  private static Status[] some(String call, Request[] requests, boolean block) throws MPIException {
    long start = Recorder.enter();
    try {
      if (!check(requests)) {
        return null;
      }
      int[] indices = Requests.findSome(call, requests, block);
      Status[] statuses = indices.length == 0 ? NO_STATUSES : new Status[indices.length];
      for (int nth = 0; nth < indices.length; nth++) {
        statuses[nth] = requests[indices[nth]].complete(call);
        statuses[nth].index = indices[nth];
      }
      return statuses;
    } catch (MessagingException e) {
      throw Calls.failure(call, e);
    } finally {
      Session.leave(start);
    }
  }
}
