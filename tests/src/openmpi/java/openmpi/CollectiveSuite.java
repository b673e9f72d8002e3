package openmpi;

import java.nio.IntBuffer;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** Runs a check of a collective in each form: blocking or not, short or long, dense or not. */
abstract class CollectiveSuite extends Suite {
  /** What a buffer holds where no item lies. */
  static final int GAP = -7;

  /** In ints: two pieces of an exchange, and a little more. */
  static final int LONG = 70_001;

  /** The length of a block in the current form. */
  int length;

  boolean isBlocking;
  Side sent;
  Side received;

  interface Start {
    Request run() throws MPIException;
  }

  /** Ints that lie a stride apart. */
  final class Side {
    final Datatype type;
    final int stride;

    Side(int stride) throws MPIException {
      this.stride = stride;
      type = stride == 1 ? MPI.INT : Datatype.createResized(MPI.INT, 0, Integer.BYTES * stride);
      type.commit();
    }

    IntBuffer blank(int items) {
      return of(items, i -> GAP);
    }

    IntBuffer of(int items, IntUnaryOperator item) {
      int ints = items * stride;
      IntBuffer buffer = isBlocking ? IntBuffer.allocate(ints) : MPI.newIntBuffer(ints);
      for (int i = 0; i < ints; i++) {
        buffer.put(i, i % stride == 0 ? item.applyAsInt(i / stride) : GAP);
      }
      return buffer;
    }

    /** Makes blocks of the form's length, from a function of the block and the index in it. */
    IntBuffer even(int blocks, IntBinaryOperator item) {
      return of(blocks * length, i -> item.applyAsInt(i / length, i % length));
    }

    IntBuffer uneven(Uneven blocks, IntBinaryOperator item) {
      IntBuffer buffer = blank(blocks.items);
      for (int block = 0; block < blocks.counts.length; block++) {
        for (int i = 0; i < blocks.counts[block]; i++) {
          buffer.put((blocks.displs[block] + i) * stride, item.applyAsInt(block, i));
        }
      }
      return buffer;
    }
  }

  /** Blocks in reverse order, with an item between them. */
  static final class Uneven {
    final int[] counts;
    final int[] displs;
    final int items;

    Uneven(int blocks, IntUnaryOperator count) {
      counts = IntStream.range(0, blocks).map(count).toArray();
      displs = new int[blocks];
      int end = 0;
      for (int block = blocks - 1; block >= 0; block--) {
        displs[block] = end + 1;
        end += counts[block] + 1;
      }
      items = end;
    }
  }

  CollectiveSuite() throws MPIException {}

  /** The item at an index of what one rank has for another. */
  static int value(int from, int to, int index) {
    return 1_000_003 * from + 10_007 * to + index;
  }

  /** The length of an uneven block; some are empty. */
  final int countOf(int key) {
    return key % 3 == 1 ? 0 : length + key;
  }

  final void inEachForm(Call check) throws Exception {
    int[][] forms = {{0, 1, 1}, {3, 1, 1}, {5, 2, 3}, {LONG, 1, 1}, {LONG / 7, 2, 1}};
    for (int[] form : forms) {
      length = form[0];
      sent = new Side(form[1]);
      received = new Side(form[2]);
      for (boolean blocks : new boolean[] {true, false}) {
        isBlocking = blocks;
        try {
          check.run();
        } catch (AssertionError | MPIException e) {
          throw new AssertionError("at length " + length + ", blocking: " + blocks, e);
        }
      }
    }
  }

  final void either(Call blocking, Start nonBlocking) throws Exception {
    if (isBlocking) {
      blocking.run();
    } else {
      nonBlocking.run().waitFor();
    }
  }

  static void same(IntBuffer expected, IntBuffer actual) {
    int at = expected.mismatch(actual);
    if (at >= 0) {
      throw new AssertionError(
          "expected " + expected.get(at) + " but got " + actual.get(at) + " at " + at);
    }
  }
}
