package bench;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import mpi.Intracomm;

/** A loop that reads and writes doubles, in a view of shared memory or in a plain direct buffer. */
final class ViewWorkload {
  static final String NAME = "view";

  private ViewWorkload() {}

  static Workload create(Intracomm team, int bytes, boolean shared) {
    int count = bytes / Double.BYTES;
    long share = 2L * bytes;
    DoubleBuffer both = shared
        ? team.Allocate_shared(share * team.Size()).doubles(share * team.Rank(), 2 * count)
        : ByteBuffer.allocateDirect(2 * bytes).order(ByteOrder.nativeOrder()).asDoubleBuffer();
    DoubleBuffer out = Doubles.fill(both.slice(0, count), team.Rank());
    DoubleBuffer in = both.slice(count, count);
    Runnable step = () -> {
      for (int i = 0; i < count; i++) {
        in.put(i, 2 * out.get(i));
      }
    };
    return new Workload(step, () -> Doubles.checksum(in, out));
  }
}
