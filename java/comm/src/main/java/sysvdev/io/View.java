package sysvdev.io;

import sysvdev.comm.TypeMap;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.Layout;
import sysvdev.engine.LayoutIndex;
import sysvdev.engine.MessagingException;
import sysvdev.engine.RangeLock;

/** Which bytes of a file a rank sees: a filetype, repeated from a displacement on. Immutable. */
final class View {
  /** The whole file, as bytes. */
  static final View WHOLE = new View(0, 1, Layout.UNTYPED, 1, DataRepresentation.NATIVE);

  final long displacement;
  final int etypeSize;
  final DataRepresentation representation;

  /** Null if the filetype is empty. */
  private final LayoutIndex index;

  private final long size;
  private final long extent;

  /** The view has no position from this on, so that no place overflows. */
  private final long limit;

  private View(
      long displacement, int etypeSize, Layout filetype, long extent,
      DataRepresentation representation) {
    this.displacement = displacement;
    this.etypeSize = etypeSize;
    this.extent = extent;
    this.representation = representation;
    size = filetype.size();
    index = size == 0 ? null : new LayoutIndex(filetype);
    long room = size == 0 ? 0 : RangeLock.LIMIT - 1 - displacement - index.high();
    limit = room <= 0 ? 0 : room / Math.max(size, extent) * size;
  }

  /** Checks the arguments of a view, and makes it. */
  static View of(
      long displacement, TypeMap etype, TypeMap filetype, DataRepresentation representation,
      boolean isWritable) {
    if (displacement < 0 || displacement >= RangeLock.LIMIT) {
      throw new MessagingException(
          ErrorClass.ARG, "the displacement is " + displacement + "; pass 0 to 2^62 - 2 bytes");
    }
    int unit = etype.layout().size();
    TypeMap tile = representation.inFile(filetype);
    int size = tile.layout().size();
    if (unit == 0 || size % unit != 0) {
      throw badType(
          "holds " + size + " bytes, and the etype " + unit,
          "build the filetype from an etype that is not empty");
    }
    View view = new View(displacement, unit, tile.layout(), tile.extent(), representation);
    if (size > 0 && (view.index.low() < 0 || view.extent <= 0)) {
      throw badType(
          "begins at byte " + view.index.low() + " and has an extent of " + view.extent,
          "use no negative displacement, and a positive extent");
    }
    if (size > 0 && isWritable && !view.index.isAscending()) {
      throw badType(
          "has blocks that overlap or are out of order",
          "sort its displacements, and let the buffer's datatype do the reordering");
    }
    return view;
  }

  private static MessagingException badType(String fault, String remedy) {
    return new MessagingException(ErrorClass.TYPE, "the filetype " + fault + "; " + remedy);
  }

  boolean isEmpty() {
    return index == null;
  }

  /** Returns the position of an offset in etypes, if the view has so many bytes from there on. */
  long position(long offset, long bytes) {
    if (isEmpty() && bytes > 0) {
      throw badType("is empty, but the call has " + bytes + " bytes", "pass a count of 0");
    }
    if (offset < 0 || !isEmpty() && offset > (limit - bytes) / etypeSize) {
      throw new MessagingException(
          ErrorClass.ARG,
          "the offset is " + offset + "; pass 0 or more etypes, within 2^62 bytes of the file");
    }
    return isEmpty() ? 0 : offset * etypeSize;
  }

  long place(long position) {
    return isEmpty() ? displacement : displacement + index.place(position);
  }

  /** Tells whether places rise with positions, in a range that is not empty. */
  boolean isAscending(long from, long to) {
    return index.isAscending()
        && (index.high() - index.low() <= extent || from / size == (to - 1) / size);
  }

  /** Returns a place that no position of a range lies before. The range is not empty. */
  long low(long from, long to) {
    return isAscending(from, to) ? place(from) : 0;
  }

  /** Returns a place that all positions of such a range lie before. */
  long high(long from, long to) {
    return isAscending(from, to) ? place(to - 1) + 1 : RangeLock.LIMIT;
  }

  long meanBlock() {
    return index.meanBlock();
  }

  /** Lists the blocks of some positions, with places that count from a base. */
  void walk(long base, long from, long to, LayoutIndex.Visitor visitor) {
    index.walk(displacement - base, from, to, visitor);
  }

  /** Returns the first position of an ascending range that is at or past a place, or its end. */
  long firstFrom(long place, long from, long to) {
    if (from >= to || place(to - 1) < place) {
      return to;
    }
    long low = from;
    long high = Math.min(to - 1, from + Math.max(0, place - place(from)));
    while (low < high) {
      long middle = low + (high - low) / 2;
      if (place(middle) < place) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Returns the first position of any range that a file of some size lacks, or its end. */
  long firstMissing(long fileSize, long from, long to) {
    if (from >= to || isAscending(from, to)) {
      return firstFrom(fileSize, from, to);
    }
    long wholeTiles = Math.floorDiv(fileSize - displacement - index.high(), extent) + 1;
    long position = wholeTiles > to / size ? to : Math.max(from, Math.max(0, wholeTiles) * size);
    while (position < to && place(position) < fileSize) {
      position++;
    }
    return position;
  }

  /** Returns the offset of the first etype that begins past the last byte of a file. */
  long endOffset(long fileSize) {
    return (firstMissing(fileSize, 0, limit) + etypeSize - 1) / etypeSize;
  }
}
