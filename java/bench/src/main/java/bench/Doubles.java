package bench;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** The data of the workloads and its checksum, as in workloads.c, in any kind of buffer. */
final class Doubles {
  private Doubles() {}

  private static DoubleBuffer view(Object buffer) {
    if (buffer instanceof double[] array) {
      return DoubleBuffer.wrap(array);
    }
    return buffer instanceof ByteBuffer bytes ? bytes.asDoubleBuffer() : (DoubleBuffer) buffer;
  }

  static <T> T fill(T buffer, int rank) {
    DoubleBuffer values = view(buffer);
    for (int i = 0; i < values.capacity(); i++) {
      values.put(i, 1 + (i + 5 * rank) % 13);
    }
    return buffer;
  }

  /** The weights make it notice data in the wrong place. */
  static double checksum(Object in, Object out) {
    DoubleBuffer received = view(in);
    DoubleBuffer sent = view(out);
    double sum = 0;
    for (int i = 0; i < sent.capacity(); i++) {
      sum += (3 * received.get(i) + sent.get(i)) * (1 + i % 17);
    }
    return sum;
  }
}
