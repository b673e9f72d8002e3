package mpi;

import sysvdev.comm.Communicator;
import sysvdev.comm.PersistentTransfer;
import sysvdev.comm.Session;
import sysvdev.engine.Recorder;

/** A send or receive that can be started many times. Each start reads the buffer afresh. */
public final class Prequest extends Request {
  private final PersistentTransfer transfer;

  Prequest(Communicator on, PersistentTransfer transfer) {
    super(on);
    this.transfer = transfer;
  }

  /** Starts the send or receive. A wait or a test must have completed the start before. */
  public void start() throws MPIException {
    start("start");
  }

  /**
   * Starts requests in order.
   *
   * @param requests the requests, none of them active
   */
  public static void startAll(Prequest[] requests) throws MPIException {
    Calls.run("startAll", () -> check(requests));
    for (Prequest request : requests) {
      request.start("startAll");
    }
  }

  private void start(String call) throws MPIException {
    long start = Recorder.enter();
    try {
      transfer.start(call, this);
    } catch (Calls.Carrier e) {
      throw e.failure;
    } finally {
      Session.leave(start);
    }
  }

  @Override
  public void free() throws MPIException {
    super.free();
    transfer.free();
  }

  @Override
  boolean isSpent() {
    return transfer.isFreed();
  }
}
