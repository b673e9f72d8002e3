package xdev.sysvdev;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import mpi.Request;

/**
 * MPJ Express lists every buffered send for {@code Buffer_detach} to wait for, and takes finished
 * ones off that list only while it logs at level DEBUG. This does so at any level.
 */
final class PendingBsends {
  private static final VarHandle ATTACHED = field("buffer", ByteBuffer.class);
  private static final VarHandle PENDING = field("pendingRequests", ArrayList.class);

  private PendingBsends() {}

  /** Acts only inside a buffered send, which is about to take the list's lock anyway. */
  static void prune() {
    ByteBuffer attached = (ByteBuffer) ATTACHED.get();
    if (attached != null && Thread.holdsLock(attached)) {
      List<?> pending = (ArrayList<?>) PENDING.get();
      synchronized (pending) {
        pending.removeIf(request -> ((Request) request).Is_null());
      }
    }
  }

  private static VarHandle field(String name, Class<?> type) {
    try {
      return MethodHandles.privateLookupIn(MPI.class, MethodHandles.lookup())
          .findStaticVarHandle(MPI.class, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("mpi.MPI has no field " + name + "; use MPJ Express 0.44", e);
    }
  }
}
