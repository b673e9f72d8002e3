package sysvdev.engine;

import static sysvdev.engine.Protocol.COPY_ADDRESS;
import static sysvdev.engine.Protocol.COPY_BYTES;
import static sysvdev.engine.Protocol.COPY_OFFSET;
import static sysvdev.engine.Protocol.COPY_REPEAT;
import static sysvdev.engine.Protocol.COPY_STRIDE;
import static sysvdev.engine.Protocol.COPY_WORDS;

import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * The rows of a {@link Matrix} that a call reaches, as they were when it began, whatever another
 * thread puts in their places. Offsets count the bytes of the whole matrix.
 *
 * <p>The native library has Java copy the rows, a fragment at a time and straight to or from shared
 * memory. Through JNI, reaching a row costs about as much as copying 1 KiB of it.
 */
final class Rows {
  static final Rows NONE = new Rows(Element.BYTE, new Object[0], new long[1], 0);

  /** From this length on, JNI copies booleans faster than a loop. */
  private static final int MANY_BOOLEANS = 64;

  final Element element;
  final int count;

  /** None is empty. There may be room for more. */
  final Object[] rows;

  /** Where each row starts, and the last ends. */
  final long[] starts;

  private volatile Map<Object, Object> index;

  /** The starts of the latest rows that had none in common with these, which name them. */
  private long[] apartFrom;

  Rows(Element element, Object[] rows, long[] starts, int count) {
    this.element = element;
    this.rows = rows;
    this.starts = starts;
    this.count = count;
  }

  /** Returns where the last row ends: the length of a matrix that is too short for the call. */
  long length() {
    return starts[count];
  }

  /** A single row stands for itself, and needs no help from Java. */
  Object base() {
    return count == 1 ? rows[0] : this;
  }

  /** Returns the byte of the matrix at which {@link #base} starts. */
  long origin() {
    return count == 1 ? starts[0] : 0;
  }

  /** What arrived for one place of a row would overwrite what arrived for the other. */
  void checkDistinct() {
    if (count > 1 && index().size() < count) {
      throw new MessagingException(
          ErrorClass.BUFFER,
          "the matrix to receive in holds the same array as several of its rows; allocate each row"
              + " on its own");
    }
  }

  /** Tells whether another buffer's base is one of these rows, or has one of them. */
  boolean overlaps(Object base) {
    if (!(base instanceof Rows other)) {
      return element.arrayClass.isInstance(base) && index().containsKey(base);
    }
    if (apartFrom != other.starts) {
      Map<Object, Object> own = index();
      for (int i = 0; i < other.count; i++) {
        if (own.containsKey(other.rows[i])) {
          return true;
        }
      }
      apartFrom = other.starts;
    }
    return false;
  }

  /** Tells whether each offset names the same byte in both. */
  boolean isLike(Rows other) {
    return starts[0] == other.starts[0]
        && Arrays.equals(rows, 0, count, other.rows, 0, other.count);
  }

  private Map<Object, Object> index() {
    if (index == null) {
      Map<Object, Object> all = new IdentityHashMap<>(count);
      for (int i = 0; i < count; i++) {
        all.put(rows[i], rows[i]);
      }
      index = all;
    }
    return index;
  }

  /** Carries out a table of copies in native memory, as {@link Protocol} lays it out. */
  void copy(long table, int entries, boolean isWritten) {
    NativeViews words = NativeViews.around(table, Long.BYTES);
    int row = 0;
    int jump = 0;
    for (int entry = 0; entry < entries; entry++) {
      int word = (int) (table - words.origin) / Long.BYTES + entry * COPY_WORDS;
      long offset = words.longs.get(word + COPY_OFFSET);
      long stride = words.longs.get(word + COPY_STRIDE);
      long address = words.longs.get(word + COPY_ADDRESS);
      int bytes = (int) words.longs.get(word + COPY_BYTES);
      int repeat = (int) words.longs.get(word + COPY_REPEAT);
      NativeViews memory = NativeViews.around(address, element.bytes());
      int at = (int) (address - memory.origin);
      while (repeat > 0) {
        int previous = row;
        row = find(offset, row, jump);
        jump = row - previous;
        int done = 1;
        if (bytes == element.bytes() && jump > 0) {
          done = countInColumn(row, jump, offset, stride, repeat);
          int column = (int) (offset - starts[row] >> element.shift);
          copyColumn(row, jump, column, done, memory, at, isWritten);
          row += (done - 1) * jump;
        } else {
          copyBlock(row, offset, bytes, memory, at, isWritten);
        }
        repeat -= done;
        offset += done * stride;
        at += done * bytes;
      }
    }
  }

  /** Blocks tend to lie in one row, or equally many rows apart. */
  private int find(long offset, int previous, int jump) {
    if (holds(previous + jump, offset)) {
      return previous + jump;
    } else if (holds(previous, offset)) {
      return previous;
    } else if (holds(previous + 1, offset)) {
      return previous + 1;
    }
    int found = Arrays.binarySearch(starts, 0, count, offset);
    return found < 0 ? ~found - 1 : found;
  }

  private boolean holds(int row, long offset) {
    return row >= 0 && row < count && starts[row] <= offset && offset < starts[row + 1];
  }

  /** Counts the elements of a series that have the same index in rows a jump apart. */
  private int countInColumn(int firstRow, int jump, long offset, long stride, int repeat) {
    int most = Math.min(repeat, (count - 1 - firstRow) / jump + 1);
    long inRow = offset - starts[firstRow];
    int found = 1;
    for (; found < most; found++) {
      long place = offset + found * stride;
      int row = firstRow + found * jump;
      if (place != starts[row] + inRow || place >= starts[row + 1]) {
        break;
      }
    }
    return found;
  }

  /** A loop of its own takes a third of the time of finding and copying each element as a block. */
  private void copyColumn(
      int firstRow, int jump, int column, int length,
      NativeViews memory, int at, boolean isWritten) {
    int shift = element.shift;
    for (int i = 0; i < length; i++) {
      if (isWritten) {
        memory.storeFrom(at + (i << shift), rows[firstRow + i * jump], column, 1, shift);
      } else {
        memory.load(at + (i << shift), rows[firstRow + i * jump], column, 1, shift);
      }
    }
  }

  private void copyBlock(
      int firstRow, long offset, int bytes, NativeViews memory, int at, boolean isWritten) {
    int shift = element.shift;
    for (int row = firstRow, done = 0; done < bytes; row++) {
      int from = (int) (offset + done - starts[row] >> shift);
      int part = (int) Math.min(bytes - done, starts[row + 1] - offset - done);
      if (part >= MANY_BOOLEANS && rows[row] instanceof boolean[] values) {
        copyBooleans(values, from, part, memory.origin + at + done, isWritten);
      } else if (isWritten) {
        memory.storeFrom(at + done, rows[row], from, part >> shift, shift);
      } else {
        memory.load(at + done, rows[row], from, part >> shift, shift);
      }
      done += part;
    }
  }

  private static native void copyBooleans(
      boolean[] row, int from, int count, long address, boolean isWritten);
}
