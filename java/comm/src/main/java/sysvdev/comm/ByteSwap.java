package sysvdev.comm;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;
import sysvdev.engine.BasicType;

/** Changes the byte order of the values in a message, by its {@link Signature}. Immutable. */
public final class ByteSwap {
  /** The width of every value, or 0 if they differ. */
  private final int width;

  private final long bytes;

  /** Runs of copies of a part, and the byte of an item at which each run ends. */
  private final ByteSwap[] parts;

  private final long[] ends;

  /** The signature must not be empty. */
  public ByteSwap(Signature signature) {
    this(signature, new IdentityHashMap<>());
  }

  private ByteSwap(Signature signature, Map<Signature, ByteSwap> known) {
    bytes = signature.bytes;
    parts = new ByteSwap[signature.runs.size()];
    ends = new long[parts.length];
    BasicType basic = signature.basic();
    boolean isComplex = basic == BasicType.FLOAT_COMPLEX || basic == BasicType.DOUBLE_COMPLEX;
    int common = (int) (isComplex ? bytes / 2 : bytes);
    for (int i = 0; i < parts.length; i++) {
      Signature.Run run = signature.runs.get(i);
      Signature part = run.part();
      parts[i] = known.containsKey(part) ? known.get(part) : new ByteSwap(part, known);
      ends[i] = (i == 0 ? 0 : ends[i - 1]) + run.copies() * part.bytes;
      common = i == 0 || common == parts[i].width ? parts[i].width : 0;
    }
    width = common;
    known.put(signature, this);
  }

  /**
   * Reverses the bytes of each value that lies wholly in a part of the message.
   *
   * @param packed the part, from index 0
   * @param first where it begins in the message
   * @param length its length
   */
  public void swap(ByteBuffer packed, long first, int length) {
    swapCopies(packed, -first, 0, length);
  }

  /** Swaps between two indices, in copies that follow one another from an index on. */
  private void swapCopies(ByteBuffer packed, long origin, int from, int to) {
    if (width > 0) {
      swapValues(packed, from + Math.floorMod(origin - from, width), to);
      return;
    }
    for (long item = from - (from - origin) % bytes; item < to; item += bytes) {
      int run = item >= from ? 0 : Math.abs(Arrays.binarySearch(ends, from - item) + 1);
      long start = run == 0 ? item : item + ends[run - 1];
      for (; run < ends.length && start < to; run++) {
        long end = item + ends[run];
        parts[run].swapCopies(packed, start, (int) Math.max(from, start), (int) Math.min(to, end));
        start = end;
      }
    }
  }

  private void swapValues(ByteBuffer packed, int from, int to) {
    if (width == Long.BYTES) {
      for (int i = from; i + Long.BYTES <= to; i += Long.BYTES) {
        packed.putLong(i, Long.reverseBytes(packed.getLong(i)));
      }
    } else if (width == Integer.BYTES) {
      for (int i = from; i + Integer.BYTES <= to; i += Integer.BYTES) {
        packed.putInt(i, Integer.reverseBytes(packed.getInt(i)));
      }
    } else if (width == Short.BYTES) {
      for (int i = from; i + Short.BYTES <= to; i += Short.BYTES) {
        packed.putShort(i, Short.reverseBytes(packed.getShort(i)));
      }
    }
  }
}
