package sysvdev.io;

import sysvdev.comm.AbstractDatatype;
import sysvdev.comm.AbstractOp;
import sysvdev.comm.Communicator;
import sysvdev.comm.Window;
import sysvdev.engine.Access;
import sysvdev.engine.Reduction;

/** A counter of etypes in a window at rank 0. The others reach it with no call by that rank. */
final class SharedPointer {
  private static final AbstractOp SUM =
      new AbstractOp(Reduction.SUM) {
        @Override
        protected void applyFunction(
            Object in, int inOffset, Object inout, int inoutOffset, int count,
            AbstractDatatype type) {
          throw new AssertionError("a built-in operation has no function");
        }
      };

  private final Window window;

  /** All ranks call this. */
  SharedPointer(Communicator comm, String call) {
    window = Window.allocate(comm, call, comm.rank() == 0 ? Long.BYTES : 0, Long.BYTES);
    window.epochs().lock(0, false, true);
  }

  /** Moves the pointer, and returns where it was. */
  long add(long etypes) {
    return update(Access.REDUCE, etypes);
  }

  long get() {
    return add(0);
  }

  void set(long offset) {
    update(Access.REPLACE, offset);
  }

  private synchronized long update(Access access, long operand) {
    long[] before = new long[1];
    window.fetchAndOp(new long[] {operand}, before, Peers.LONG, 0, 0, access, SUM);
    window.epochs().flush(0, false);
    return before[0];
  }

  /** All ranks call this. */
  void free() {
    window.epochs().unlock(0);
    window.free("File.close");
  }
}
