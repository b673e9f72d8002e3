package sysvdev.engine;

import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * A walk over a matrix, which finds the {@link Rows} that hold a range of its bytes. A matrix is an
 * array of primitive arrays, of any depth, and stands for its rows end to end. The walk reads only
 * the length of a row before the range, and looks at none after it.
 */
final class Matrix {
  /** The most rows to make room for on a guess. */
  private static final int GUESSED_ROWS = 1 << 16;

  /** Programs repeat their calls. Comparing the rows costs far less than checking them again. */
  private static final AtomicReferenceArray<WeakReference<Rows>> RECENT =
      new AtomicReferenceArray<>(251);

  private final int shift;
  private final long first;
  private final long end;

  /** The rows of an earlier call, for as long as this walk finds the same. They are not written. */
  private Rows known;

  private Object[] rows;
  private long[] starts;
  private int count;

  /** The bytes of the rows so far. */
  private long length;

  private Matrix(int shift, long first, long end, Rows guess) {
    this.shift = shift;
    this.first = first;
    this.end = end;
    known = guess;
    rows = guess.rows;
    starts = guess.starts;
  }

  /** Returns the element of a matrix, or null for anything else. */
  static Element elementOf(Object buffer) {
    if (!(buffer instanceof Object[])) {
      return null;
    }
    Class<?> row = buffer.getClass().getComponentType();
    while (row.isArray() && row.getComponentType().isArray()) {
      row = row.getComponentType();
    }
    return Element.ofArray(row);
  }

  /** Takes the rows that hold bytes {@code first} to {@code end - 1}, or as many as there are. */
  static Rows rows(Object[] matrix, Element element, long first, long end) {
    int slot = Math.floorMod(System.identityHashCode(matrix) + 31 * first + end, RECENT.length());
    WeakReference<Rows> recent = RECENT.get(slot);
    Rows guess = recent == null ? null : recent.get();
    Matrix walk = new Matrix(element.shift, first, end, guess == null ? Rows.NONE : guess);
    String path = walk.visit(matrix);
    if (path != null) {
      throw new MessagingException(
          ErrorClass.BUFFER,
          "row " + path + " of the matrix is null; allocate every row up to the last one that the"
              + " call uses, with length 0 if it is to count for nothing");
    }
    if (guess != null && walk.known == guess && walk.count == guess.count) {
      return guess;
    }
    Rows found = walk.finish(element);
    if (found.count > 1) {
      RECENT.set(slot, new WeakReference<>(found));
    }
    return found;
  }

  /** Returns the indices of a null row, or null if there is none. */
  private String visit(Object[] matrix) {
    if (!(matrix instanceof Object[][] planes)) {
      int next = take(matrix, match(matrix, skip(matrix)));
      return next < matrix.length && length < end ? "[" + next + "]" : null;
    }
    for (int i = 0; i < planes.length && length < end; i++) {
      Object[] plane = planes[i];
      String path = plane == null ? "" : visit(plane);
      if (path != null) {
        return "[" + i + "]" + path;
      }
    }
    return null;
  }

  // Each of these three steps goes as far as it can, and returns the index of the next row.

  private int skip(Object[] plane) {
    long skipped = length;
    int next = 0;
    for (; next < plane.length && skipped < first; next++) {
      Object row = plane[next];
      if (row == null || skipped + bytes(row) > first) {
        break;
      }
      skipped += bytes(row);
    }
    length = skipped;
    return next;
  }

  private int match(Object[] plane, int from) {
    if (known == null || count == known.count || starts[count] != length
        || starts[count + 1] <= first) {
      return from;
    }
    int same = 0;
    int most = Math.min(plane.length - from, known.count - count);
    while (same < most && plane[from + same] == rows[count + same] && starts[count + same] < end) {
      same++;
    }
    count += same;
    length = starts[count];
    return from + same;
  }

  private int take(Object[] plane, int from) {
    for (int next = from; next < plane.length; next++) {
      Object row = plane[next];
      if (row == null || length >= end) {
        return next;
      }
      long start = length;
      length += bytes(row);
      if (length > start && length > first) {
        add(row, start);
      }
    }
    return plane.length;
  }

  private void add(Object row, long start) {
    boolean isKnown =
        known != null && count < known.count && rows[count] == row && starts[count] == start;
    if (!isKnown) {
      if (known != null || count == rows.length) {
        // As many as it takes if the rest are like this one.
        long guess = Math.min((end - start - 1) / (length - start) + 1, GUESSED_ROWS);
        resize((int) Math.min(count + Math.max(count, guess), Integer.MAX_VALUE - 1));
      }
      rows[count] = row;
      starts[count] = start;
      starts[count + 1] = length;
    }
    count++;
  }

  private void resize(int room) {
    rows = Arrays.copyOf(rows, room);
    starts = Arrays.copyOf(starts, room + 1);
    known = null;
  }

  private Rows finish(Element element) {
    if (known != null) {
      resize(count);
    }
    starts[count] = length;
    return new Rows(element, rows, starts, count);
  }

  /** Only the last compiler makes {@link Array#getLength} quick. */
  private long bytes(Object row) {
    long elements = row instanceof double[] values ? values.length
        : row instanceof int[] values ? values.length
        : row instanceof float[] values ? values.length : Array.getLength(row);
    return elements << shift;
  }
}
