package sysvdev.io;

import java.nio.ByteOrder;
import java.util.Locale;
import sysvdev.comm.Datatypes;
import sysvdev.comm.TypeMap;
import sysvdev.engine.BasicType;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** How values are stored. Java's types have the same lengths in all three. */
enum DataRepresentation {
  NATIVE,
  INTERNAL,
  /** Big-endian, and without padding. */
  EXTERNAL32;

  static DataRepresentation named(String name) {
    for (DataRepresentation known : values()) {
      if (name != null && known.name().equals(name.toUpperCase(Locale.ROOT))) {
        return known;
      }
    }
    throw new MessagingException(
        ErrorClass.UNSUPPORTED_DATAREP,
        "the data representation is " + (name == null ? "null" : '"' + name + '"')
            + "; pass \"native\", \"internal\" or \"external32\"");
  }

  boolean swaps() {
    return this == EXTERNAL32 && ByteOrder.nativeOrder() != ByteOrder.BIG_ENDIAN;
  }

  /** Returns how a datatype lies in a file. */
  TypeMap inFile(TypeMap type) {
    BasicType basic = type.basic();
    boolean isPadded = basic != null && Integer.bitCount(basic.bytes()) > 1;
    if (this != EXTERNAL32 || !isPadded || type.layout().size() == 0) {
      return type;
    }
    if (type.layout().size() == basic.bytes() && type.extent() == TypeMap.of(basic).extent()) {
      return Datatypes.contiguous(basic.bytes(), Peers.BYTE);
    }
    // A map no longer knows which of its distances count items, and so would shrink.
    throw new MessagingException(
        ErrorClass.UNSUPPORTED_DATAREP,
        "the datatype is derived from MPI." + basic + ", which has no padding in \"external32\";"
            + " build the view from MPI.BYTE, with " + basic.bytes() + " bytes for each pair");
  }
}
