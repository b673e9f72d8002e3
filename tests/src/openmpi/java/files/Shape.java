package files;

import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;

/**
 * A datatype with a model of it.
 *
 * @param type the datatype
 * @param offsets where each byte of an item lies, in message order
 * @param swapped the same, with the bytes of each value reversed
 * @param extent in bytes
 */
record Shape(Datatype type, int[] offsets, int[] swapped, int extent) {
  /** Values of these widths, with no gaps. */
  static Shape of(Datatype type, int... widths) {
    int[] swapped = new int[Arrays.stream(widths).sum()];
    int start = 0;
    for (int width : widths) {
      for (int i = 0; i < width; i++) {
        swapped[start + i] = start + width - 1 - i;
      }
      start += width;
    }
    return new Shape(type, IntStream.range(0, start).toArray(), swapped, start);
  }

  /** A short, two doubles and a byte, with no gaps. */
  static Shape mixed() throws MPIException {
    Datatype struct =
        Datatype.createStruct(
            new int[] {1, 2, 1}, new int[] {0, 2, 18},
            new Datatype[] {MPI.SHORT, MPI.DOUBLE, MPI.BYTE});
    return of(struct, 2, 8, 8, 1).resized(19);
  }

  int size() {
    return offsets.length;
  }

  /** Where a byte lies in items that follow one another. */
  int place(long position, boolean isSwapped) {
    int[] table = isSwapped ? swapped : offsets;
    return (int) (position / size() * extent + table[(int) (position % size())]);
  }

  Shape resized(int bytes) throws MPIException {
    Datatype resized = Datatype.createResized(type, 0, bytes);
    resized.commit();
    return new Shape(resized, offsets, swapped, bytes);
  }

  /** Blocks of items, a stride of items apart. */
  Shape vector(int count, int length, int stride) throws MPIException {
    int[] items =
        IntStream.range(0, count * length).map(i -> i / length * stride + i % length).toArray();
    return at(Datatype.createVector(count, length, stride, type), items)
        .resized(count * stride * extent);
  }

  /** Some of so many items. */
  Shape indexed(int[] items, int among) throws MPIException {
    int[] ones = new int[items.length];
    Arrays.fill(ones, 1);
    return at(Datatype.createIndexed(ones, items, type), items).resized(among * extent);
  }

  private Shape at(Datatype derived, int[] items) {
    return new Shape(derived, repeat(offsets, items), repeat(swapped, items), 0);
  }

  private int[] repeat(int[] table, int[] items) {
    int[] all = new int[items.length * table.length];
    Arrays.setAll(all, i -> items[i / table.length] * extent + table[i % table.length]);
    return all;
  }
}
