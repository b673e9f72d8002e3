package sysvdev.comm;

import sysvdev.codec.Bytes;
import sysvdev.codec.ObjectReader;
import sysvdev.codec.Packet;
import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** Pack and Unpack. Packed data is the bytes of the plain messages, one after another. */
public final class Packing {
  /** Objects have no bound. This is MPJ Express's answer, from which programs size buffers. */
  private static final int SIZE_OF_OBJECTS = 8;

  private Packing() {}

  public static int size(int count, AbstractDatatype type) {
    Counts.natural("the count", count);
    return AbstractDatatype.check(type).element == Element.OBJECT
        ? SIZE_OF_OBJECTS
        : Bytes.checkSize(Math.min(Integer.MAX_VALUE, (long) count * type.size) << type.shift);
  }

  public static int pack(Items items, Packet packet, int position) {
    checkPosition(position, packet.bytes().size());
    packet.truncate(position);
    Element element = items.type().element;
    packet.begin((element == Element.PACKED ? Element.BYTE : element).ordinal());
    items.writeTo(packet.bytes());
    packet.extend();
    return packet.bytes().size();
  }

  public static int pack(Items items, byte[] target, int position) {
    checkPosition(position, target.length);
    try (Bytes packed = Bytes.borrow()) {
      items.writeTo(packed);
      if (packed.size() > target.length - position) {
        throw new MessagingException(
            ErrorClass.TRUNCATE,
            "the data takes " + packed.size() + " bytes at position " + position
                + ", but the array has " + target.length
                + "; pass a larger one"
                + (items.type().layout.isUntyped() ? "" : ", or an mpjbuf.Buffer, which grows"));
      }
      System.arraycopy(packed.array(), 0, target, position, packed.size());
      return position + packed.size();
    }
  }

  public static int unpack(Packet packet, int position, Items items) {
    int size = packet.bytes().size();
    checkPosition(position, size);
    Element element = items.type().element;
    long known = items.areObjects() ? Math.min(1, items.elements()) : length(items);
    if (element != Element.PACKED) {
      packet.checkType(position, position + known, element);
    }
    return unpack(packet.bytes().array(), size, position, items);
  }

  public static int unpack(byte[] source, int size, int position, Items items) {
    checkPosition(position, size);
    if (items.areObjects()) {
      ObjectReader reader = new ObjectReader(source, position, size);
      Object[] objects = reader.read((int) items.elements());
      if (objects.length != items.elements()) {
        throw new MessagingException(
            ErrorClass.TRUNCATE,
            "the call asks for " + items.elements() + " objects, but " + objects.length
                + " were packed together at position " + position
                + "; unpack objects with the counts that they were packed with");
      }
      items.store(objects);
      return reader.position();
    }
    if (length(items) > size - position) {
      throw new MessagingException(
          ErrorClass.TRUNCATE,
          "the call asks for " + length(items) + " bytes at position " + position
              + ", but the packed data has " + size + "; unpack no more than was packed");
    }
    int end = position + (int) length(items);
    items.readFrom(source, position, end);
    return end;
  }

  private static long length(Items items) {
    return items.type().bytes(items.count());
  }

  private static void checkPosition(int position, int size) {
    if (position < 0 || position > size) {
      throw new MessagingException(
          ErrorClass.ARG,
          "the position is " + position + ", but the packed data has " + size
              + " bytes; pass 0 at first, then what the previous call returned");
    }
  }
}
