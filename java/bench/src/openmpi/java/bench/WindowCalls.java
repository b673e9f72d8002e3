package bench;

import java.nio.Buffer;
import java.util.Set;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/**
 * One-sided calls, as in windows.h, on an allocated window or on one of a buffer. A fetch of one
 * value is fetchAndOp, and one of more is getAccumulate.
 */
final class WindowCalls extends OpenMpiWorkloads {
  static final Set<String> NAMES =
      Set.of("putfence", "putfence-buffer", "fetchflush", "fetchflush-buffer");

  /** Frees the last workload's window. */
  private static Step cleanUp = () -> {};

  private final Buffer from = (Buffer) out;
  private final Buffer to = (Buffer) in;
  private final Datatype type = MPI.DOUBLE;

  WindowCalls(int bytes) throws MPIException {
    super(bytes, 1, true);
  }

  @Override
  Step step(String name) throws MPIException {
    cleanUp.take();
    Win win = name.endsWith("-buffer")
        ? new Win(MPI.newDoubleBuffer(count), count, 1, MPI.INFO_NULL, world)
        : new Win(count, 1, MPI.INFO_NULL, world, from, Win.FLAVOR_PRIVATE);
    // It reads back what a put has stored, for the checksum.
    win.fence(0);
    putFence(win);
    win.get(to, count, type, rank, 0, count, type);
    if (name.startsWith("putfence")) {
      win.fence(0);
      cleanUp = win::free;
      return () -> putFence(win);
    }
    win.fence(MPI.MODE_NOSUCCEED);
    win.lockAll(0);
    cleanUp = () -> {
      win.unlockAll();
      win.free();
    };
    return rank == 0 ? () -> fetchFlush(win) : () -> {};
  }

  private void putFence(Win win) throws MPIException {
    win.put(from, count, type, right, 0, count, type);
    win.fence(0);
  }

  private void fetchFlush(Win win) throws MPIException {
    if (count == 1) {
      win.fetchAndOp(from, to, type, right, 0, MPI.SUM);
    } else {
      win.getAccumulate(from, count, type, to, count, type, right, 0, count, type, MPI.SUM);
    }
    win.flush(right);
  }
}
