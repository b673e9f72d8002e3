package mpi;

import java.util.UUID;
import sysvdev.comm.StatusFactory;
import sysvdev.engine.Element;

/** Makes this API's statuses. */
final class Statuses implements StatusFactory<Status> {
  static final Statuses FACTORY = new Statuses();

  private Statuses() {}

  @Override
  public Status ofMessage(
      int source, UUID id, int tag, Element element, long bytes, long elements, int itemSize) {
    return new Status(source, tag, bytes, false);
  }

  @Override
  public Status empty() {
    return Status.ofBytes(0);
  }

  @Override
  public Status ofProcNull() {
    return new Status(MPI.PROC_NULL, MPI.ANY_TAG, 0, false);
  }

  @Override
  public Status ofCancelled() {
    return new Status(MPI.ANY_SOURCE, MPI.ANY_TAG, 0, true);
  }
}
