package mpi;

import sysvdev.comm.Communicator;
import sysvdev.comm.PersistentTransfer;
import sysvdev.comm.Session;
import sysvdev.engine.Recorder;

/** A send or receive that can be started many times. Each start reads the buffer afresh. */
public class Prequest extends Request {
  private final PersistentTransfer transfer;

  Prequest(Communicator on, PersistentTransfer transfer) {
    super(on);
    this.transfer = transfer;
  }

  /** Starts the send or receive. An earlier start must have been completed by Wait or Test. */
  public void Start() throws MPIException {
    start("Start");
  }

  /**
   * Starts the requests in order, skipping nulls.
   *
   * @param requests inactive requests, or nulls
   */
  public static void Startall(Prequest[] requests) throws MPIException {
    for (Prequest request : Calls.given("Startall", "the array", requests)) {
      if (request != null) {
        request.start("Startall");
      }
    }
  }

  private void start(String call) {
    long start = Recorder.enter();
    try {
      transfer.start(call, this);
    } finally {
      Session.leave(start);
    }
  }

  @Override
  public void Free() throws MPIException {
    super.Free();
    transfer.free();
  }

  /** Tells whether the request has been freed. Completing leaves it ready for another start. */
  @Override
  public boolean Is_null() throws MPIException {
    return transfer.isFreed();
  }
}
