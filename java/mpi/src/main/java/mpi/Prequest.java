package mpi;

import java.util.function.Supplier;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;

/** A send or receive that can be started many times. Each start reads the buffer afresh. */
public class Prequest extends Request {
  /** Starts the request afresh; null once this one is freed. */
  private Supplier<Request> starter;

  Prequest(Comm owner, Supplier<Request> starter) {
    super(owner, INACTIVE, null, 0, 0, null);
    this.starter = starter;
  }

  /** Starts the send or receive. An earlier start must have been completed by Wait or Test. */
  public void Start() throws MPIException {
    start("Start");
  }

  /** Starts the requests in order, skipping nulls. */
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
      if (starter == null) {
        throw new MessagingException("the request has been freed; free it after its last use");
      }
      if (isActive()) {
        throw new MessagingException("the request is still active; Wait for it first");
      }
      adopt(starter.get());
    } catch (MessagingException e) {
      throw comm.failure(call, e);
    } finally {
      Calls.leave(call, start);
    }
  }

  @Override
  public void Free() throws MPIException {
    super.Free();
    starter = null;
  }

  /** Tells whether the request has been freed. Completing leaves it ready for another start. */
  @Override
  public boolean Is_null() throws MPIException {
    return starter == null;
  }
}
