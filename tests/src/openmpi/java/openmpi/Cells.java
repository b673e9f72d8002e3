package openmpi;

import java.nio.LongBuffer;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Win;

/** A window of longs of any kind, whose errors return. */
final class Cells implements AutoCloseable {
  enum Kind { ALLOCATED, OF_BUFFER, DYNAMIC }

  final Win win;

  /** Null if it is allocated. */
  final LongBuffer own;

  private final Kind kind;

  Cells(Kind kind, int count, Comm comm) throws MPIException {
    this.kind = kind;
    own = kind == Kind.ALLOCATED ? null : MPI.newLongBuffer(count);
    win = switch (kind) {
      case ALLOCATED -> new Win(count, 1, MPI.INFO_NULL, comm, of(), Win.FLAVOR_PRIVATE);
      case OF_BUFFER -> new Win(own, count, 1, MPI.INFO_NULL, comm);
      case DYNAMIC -> new Win(MPI.INFO_NULL, comm);
    };
    win.setErrhandler(MPI.ERRORS_RETURN);
    if (kind == Kind.DYNAMIC) {
      win.attach(own, count);
      comm.barrier();
    }
  }

  static LongBuffer of(long... values) {
    return MPI.newLongBuffer(values.length).put(0, values);
  }

  static long[] toArray(LongBuffer buffer) {
    long[] values = new long[buffer.capacity()];
    buffer.get(0, values);
    return values;
  }

  /** Returns the displacement of a cell. */
  int at(int cell) {
    return kind == Kind.DYNAMIC ? Long.BYTES * cell : cell;
  }

  /** Reads a rank's first cells in an epoch of its own. */
  long[] read(int rank, int count) throws MPIException {
    LongBuffer values = MPI.newLongBuffer(count);
    win.lock(MPI.LOCK_SHARED, rank, 0);
    win.get(values, count, MPI.LONG, rank, 0, count, MPI.LONG);
    win.unlock(rank);
    return toArray(values);
  }

  /** Updates a cell of a rank that is locked, and returns what it held. */
  long fetch(int rank, int cell, Op op, long operand) throws MPIException {
    LongBuffer before = of(-1);
    win.fetchAndOp(of(operand), before, MPI.LONG, rank, at(cell), op);
    win.flush(rank);
    return before.get(0);
  }

  @Override
  public void close() throws MPIException {
    win.free();
  }
}
