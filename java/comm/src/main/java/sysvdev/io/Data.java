package sysvdev.io;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import sysvdev.comm.ByteSwap;
import sysvdev.comm.TypeMap;
import sysvdev.engine.Layout;
import sysvdev.engine.Region;

/** A program's buffer as the bytes that stand for it in a file, taken a part at a time. */
final class Data {
  final long bytes;
  private final Region region;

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
  }

  /** Returns a buffer that begins with the bytes of a part. */
  ByteBuffer pack(long from, long to, Scratch scratch) {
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
    return swapped == null ? scratch.packed.of((int) (to - from)) : pack(from, to, scratch);
  }

  void unpack(long from, long to, Scratch scratch) {
    long first = Math.max(0, from - margin);
    int length = (int) (Math.min(bytes, to + margin) - first);
    ByteBuffer packed = scratch.packed.of(length);
    if (swapped != null) {
      swapped.swap(packed, first, length);
    }
    Region.of(packed, 0, length, Layout.UNTYPED).copyTo(0, region, first);
  }
}
