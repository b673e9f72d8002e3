package sysvdev.io;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import sysvdev.comm.ByteSwap;
import sysvdev.comm.TypeMap;
import sysvdev.engine.Layout;
import sysvdev.engine.LayoutIndex;
import sysvdev.engine.Region;

/** A program's buffer as the bytes that stand for it in a file, taken a part at a time. */
final class Data {
  /** Finding a direct buffer's address costs more than copying fewer bytes. */
  private static final int LEAST_IN_PLACE = 32 << 10;

  final long bytes;
  private final Region region;

  /** Null, or the buffer if the file can use it without a copy. */
  private final Buffer inPlace;

  /** Null unless the file has another byte order. */
  private final ByteSwap swapped;

  /** A part may cut a value, so so many bytes on each side of it are converted too. */
  private final int margin;

  Data(Object buffer, int count, TypeMap type, DataRepresentation representation, boolean filled) {
    region = Region.of(buffer, 0, count, type.layout());
    if (filled) {
      region.checkWritable();
    }
    bytes = region.bytes();
    swapped = representation.swaps() && bytes > 0 ? new ByteSwap(type.signature()) : null;
    margin = swapped == null ? 0 : Long.BYTES;
    boolean isInRow = LayoutIndex.isInRow(type.layout());
    inPlace =
        buffer instanceof Buffer nio && nio.isDirect() && !nio.isReadOnly() && isInRow
            && swapped == null && bytes >= LEAST_IN_PLACE && bytes <= Integer.MAX_VALUE
        ? nio
        : null;
  }

  /** Returns a buffer that begins with the bytes of a part. */
  ByteBuffer pack(long from, long to, Scratch scratch) {
    if (inPlace != null) {
      return scratch.expose(inPlace, bytes).slice((int) from, (int) (to - from))
          .order(ByteOrder.nativeOrder());
    }
    long first = Math.max(0, from - margin);
    int length = (int) (Math.min(bytes, to + margin) - first);
    ByteBuffer packed = scratch.packed.of(length);
    region.copyTo(first, Region.of(packed, 0, length, Layout.UNTYPED), 0);
    if (swapped == null) {
      return packed;
    }
    swapped.swap(packed, first, length);
    return packed.slice((int) (from - first), (int) (to - from)).order(ByteOrder.nativeOrder());
  }

  /** Returns a buffer to put the bytes of a part in, for {@link #unpack}. */
  ByteBuffer room(long from, long to, Scratch scratch) {
    return swapped == null && inPlace == null
        ? scratch.packed.of((int) (to - from))
        : pack(from, to, scratch);
  }

  void unpack(long from, long to, Scratch scratch) {
    if (inPlace != null) {
      return;
    }
    long first = Math.max(0, from - margin);
    int length = (int) (Math.min(bytes, to + margin) - first);
    ByteBuffer packed = scratch.packed.of(length);
    if (swapped != null) {
      swapped.swap(packed, first, length);
    }
    Region.of(packed, 0, length, Layout.UNTYPED).copyTo(0, region, first);
  }
}
