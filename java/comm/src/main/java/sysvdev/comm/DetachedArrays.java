package sysvdev.comm;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import sysvdev.codec.Values;
import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Region;

/**
 * The arrays of one element that {@link Values} has detached from some values, as one buffer: a
 * matrix whose rows they are. Each value's make a block.
 */
final class DetachedArrays {
  private static final Element[] ELEMENTS = Element.values();

  final Layout layout;
  final Object buffer;

  /** The number of elements in all blocks. */
  final int count;

  private final int[] counts;
  private final int[] starts;

  DetachedArrays(Element element, List<List<Object>> byValue) {
    layout = Layout.of(element);
    counts = new int[byValue.size()];
    starts = new int[byValue.size()];
    List<Object> rows = new ArrayList<>();
    long total = 0;
    for (int block = 0; block < counts.length; block++) {
      starts[block] = (int) total;
      for (Object array : byValue.get(block)) {
        if (Values.elementOf(array) == element) {
          rows.add(array);
          total += Array.getLength(array);
        }
      }
      counts[block] = (int) total - starts[block];
    }
    if (total > Integer.MAX_VALUE) {
      throw new MessagingException(
          ErrorClass.COUNT,
          "the arrays hold " + total + " of " + element + ", past the limit of " + Integer.MAX_VALUE
              + " for one call; pass them in parts");
    }
    count = (int) total;
    buffer = rows.isEmpty() ? element.newArray(0) : rows.size() == 1 ? rows.get(0) : matrix(rows);
  }

  private static Object matrix(List<Object> rows) {
    return rows.toArray((Object[]) Array.newInstance(rows.get(0).getClass(), rows.size()));
  }

  /** Returns a bit for each element that some of the arrays are made of. */
  static int elementBits(List<Object> arrays) {
    int bits = 0;
    for (Object array : arrays) {
      bits |= 1 << Values.elementOf(array).ordinal();
    }
    return bits;
  }

  /** Returns the element of the lowest bit. */
  static Element first(int elementBits) {
    return ELEMENTS[Integer.numberOfTrailingZeros(elementBits)];
  }

  Region region() {
    return counts.length <= 1
        ? Region.even(buffer, 0, count, layout, counts.length)
        : Region.uneven(buffer, 0, counts, starts, layout, counts.length);
  }
}
