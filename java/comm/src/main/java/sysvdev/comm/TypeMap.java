package sysvdev.comm;

import sysvdev.engine.BasicType;
import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;

/** The type map of a datatype: its layout, and its bounds as section 3.12 of MPI-1 defines them. */
public final class TypeMap {
  private static final long NO_MINIMUM = Long.MAX_VALUE;
  private static final long NO_MAXIMUM = Long.MIN_VALUE;

  /** Null if no part has one, as in a type of markers alone. */
  private Element element;

  /** The entries of a map that counts bytes; null in others. */
  private Signature signature;

  /** The extent is a multiple of this, unless a marker sets it. */
  private int alignment = 1;

  private Layout.Builder builder;
  private Layout layout;

  /** The span of all entries, markers included. */
  private long low = NO_MINIMUM;

  private long high = NO_MAXIMUM;

  /** The least LB and the greatest UB marker. */
  private long lowerMark = NO_MINIMUM;

  private long upperMark = NO_MAXIMUM;

  TypeMap() {}

  /** Returns the map without entries. */
  public static TypeMap empty() {
    return new TypeMap().finish();
  }

  /** Returns the map of some elements that follow one another. */
  public static TypeMap of(Element element, int length) {
    TypeMap map = new TypeMap();
    map.element = element;
    map.builder = new Layout.Builder(element).add(Layout.of(element), 0, length, 1);
    map.low = 0;
    map.high = length;
    return map.finish();
  }

  /** Returns the map of one value, in bytes. A pair's index lies where C would put it. */
  public static TypeMap of(BasicType basic) {
    boolean isPair = basic.compareTo(BasicType.INT2) >= 0;
    boolean isComplex = basic == BasicType.FLOAT_COMPLEX || basic == BasicType.DOUBLE_COMPLEX;
    int value = basic.bytes() - (isPair ? Integer.BYTES : 0);
    int index = Math.max(value, Integer.BYTES);
    TypeMap map = new TypeMap();
    map.element = Element.BYTE;
    map.builder = new Layout.Builder(Element.BYTE).add(Layout.UNTYPED, 0, value, 1);
    map.builder.add(Layout.UNTYPED, index, isPair ? Integer.BYTES : 0, 1);
    map.signature = isPair ? Signature.ofPair(basic, value) : Signature.of(basic);
    map.alignment = isPair ? index : isComplex ? value / 2 : value;
    map.low = 0;
    map.high = isPair ? index + Integer.BYTES : value;
    return map.finish();
  }

  /** Returns the map with the same entries as a finished one, and these bounds. */
  static TypeMap resized(TypeMap part, long lowerBound, long extent) {
    TypeMap map = new TypeMap().add(part, 0, 1);
    if (map.isEmpty()) {
      map.low = 0;
      map.high = 0;
    }
    map.lowerMark = lowerBound;
    map.upperMark = bounded(lowerBound + extent);
    return map.finish();
  }

  /** Returns the map of an LB or UB marker. */
  public static TypeMap marker(boolean lower) {
    TypeMap map = new TypeMap();
    map.low = 0;
    map.high = 0;
    if (lower) {
      map.lowerMark = 0;
    } else {
      map.upperMark = 0;
    }
    return map.finish();
  }

  /** Appends copies of a finished map, each a stride after the one before. */
  TypeMap add(TypeMap part, long displacement, int copies, long stride) {
    if (element == null && part.element != null) {
      element = part.element;
      builder = new Layout.Builder(element).add(part.layout, 0, 0, 0);
    }
    if (signature == null && part.signature != null) {
      signature = new Signature();
    }
    if (copies == 0 || part.isEmpty()) {
      return this;
    }
    if (part.signature != null) {
      signature.add(part.signature, copies);
      alignment = Math.max(alignment, part.alignment);
    }
    long reach = copies == 1 ? 0 : bounded(stride) * (copies - 1);
    long least = bounded(bounded(displacement) + Math.min(0, reach));
    long most = bounded(displacement + Math.max(0, reach));
    low = Math.min(low, bounded(least + part.low));
    high = Math.max(high, bounded(most + part.high));
    if (part.lowerMark != NO_MINIMUM) {
      lowerMark = Math.min(lowerMark, least + part.lowerMark);
    }
    if (part.upperMark != NO_MAXIMUM) {
      upperMark = Math.max(upperMark, most + part.upperMark);
    }
    if (builder != null) {
      builder.add(part.layout, displacement, copies, stride);
    }
    return this;
  }

  /** Appends copies of a finished map that follow one another. */
  TypeMap add(TypeMap part, long displacement, int copies) {
    return add(part, displacement, copies, part.extent());
  }

  TypeMap finish() {
    layout = (builder == null ? new Layout.Builder(Element.BYTE) : builder).build(extent());
    builder = null;
    return this;
  }

  private static long bounded(long elements) {
    if (elements != (int) elements) {
      throw new MessagingException(
          ErrorClass.ARG,
          "the datatype's bounds reach " + elements + ", past any Java array;"
              + " use smaller counts, strides or displacements");
    }
    return elements;
  }

  private boolean isEmpty() {
    return low == NO_MINIMUM;
  }

  public boolean hasElement() {
    return element != null;
  }

  /** Returns what all entries are, in a map that counts bytes; otherwise null. */
  public BasicType basic() {
    return signature == null ? null : signature.basic();
  }

  /** Returns the entries of a map that counts bytes, and otherwise null. */
  public Signature signature() {
    return signature;
  }

  public Layout layout() {
    return layout;
  }

  public long lowerBound() {
    return lowerMark != NO_MINIMUM ? lowerMark : isEmpty() ? 0 : low;
  }

  public long upperBound() {
    if (upperMark != NO_MAXIMUM) {
      return upperMark;
    }
    return isEmpty() ? 0 : high + Math.floorMod(lowerBound() - high, alignment);
  }

  /** Returns where the first entry lies, whatever a resize has made the bounds. */
  public long trueLowerBound() {
    return isEmpty() ? 0 : low;
  }

  public long trueExtent() {
    return isEmpty() ? 0 : high - low;
  }

  public long extent() {
    return upperBound() - lowerBound();
  }

  /** Returns the least offset from 0 up at which some items fit in an array. */
  int leastOffset(int count) {
    return isEmpty() || count == 0
        ? 0
        : (int) bounded(Math.max(0, -low - Math.min(0, (count - 1) * extent())));
  }

  /** Returns the length of an array that holds some items at their least offset. */
  int span(int count) {
    return isEmpty() || count == 0
        ? 0
        : (int) bounded(leastOffset(count) + high + Math.max(0, (count - 1) * extent()));
  }

  /** Returns how far some items reach beyond the first one's origin, with the last's padding. */
  int paddedReach(int count) {
    return (int) bounded(Math.max(0, Math.max(span(count) - leastOffset(count), count * extent())));
  }
}
