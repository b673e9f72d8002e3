package conformance;

import java.nio.ByteBuffer;
import mpi.Datatype;
import mpi.MPI;

/** An element type. The models hold every value as a long that the type represents exactly. */
enum Kind {
  BYTE(byte.class, 1, 1),
  BOOLEAN(boolean.class, 1, 4),
  CHAR(char.class, 2, 2),
  SHORT(short.class, 2, 3),
  INT(int.class, 4, 5),
  FLOAT(float.class, 4, 7),
  LONG(long.class, 8, 6),
  DOUBLE(double.class, 8, 8),
  OBJECT(Object.class, 8, 12);

  final Class<?> component;
  final int bytes;
  /** MPJ Express's number for the type. */
  final int code;

  Kind(Class<?> component, int bytes, int code) {
    this.component = component;
    this.bytes = bytes;
    this.code = code;
  }

  Datatype datatype() {
    return new Datatype[] {
      MPI.BYTE, MPI.BOOLEAN, MPI.CHAR, MPI.SHORT, MPI.INT, MPI.FLOAT, MPI.LONG, MPI.DOUBLE,
      MPI.OBJECT
    }[ordinal()];
  }

  /** Wraps a value round into the type's range. */
  long narrow(long value) {
    return switch (this) {
      case BYTE -> (byte) value;
      case BOOLEAN -> value & 1;
      case CHAR -> (char) value;
      case SHORT -> (short) value;
      case INT -> (int) value;
      case FLOAT -> value << 40 >> 40;
      case DOUBLE -> value << 11 >> 11;
      default -> value;
    };
  }

  long get(Object buffer, int index) {
    if (buffer instanceof ByteBuffer memory) {
      int at = index * bytes;
      return switch (this) {
        case BYTE, BOOLEAN -> memory.get(at);
        case CHAR -> memory.getChar(at);
        case SHORT -> memory.getShort(at);
        case INT -> memory.getInt(at);
        case FLOAT -> whole(memory.getFloat(at));
        case DOUBLE -> whole(memory.getDouble(at));
        default -> memory.getLong(at);
      };
    }
    return switch (this) {
      case BYTE -> ((byte[]) buffer)[index];
      case BOOLEAN -> ((boolean[]) buffer)[index] ? 1 : 0;
      case CHAR -> ((char[]) buffer)[index];
      case SHORT -> ((short[]) buffer)[index];
      case INT -> ((int[]) buffer)[index];
      case FLOAT -> whole(((float[]) buffer)[index]);
      case LONG -> ((long[]) buffer)[index];
      case DOUBLE -> whole(((double[]) buffer)[index]);
      case OBJECT -> (Long) ((Object[]) buffer)[index];
    };
  }

  void set(Object buffer, int index, long value) {
    if (buffer instanceof ByteBuffer memory) {
      int at = index * bytes;
      switch (this) {
        case BYTE, BOOLEAN -> memory.put(at, (byte) value);
        case CHAR, SHORT -> memory.putShort(at, (short) value);
        case INT -> memory.putInt(at, (int) value);
        case FLOAT -> memory.putFloat(at, value);
        case DOUBLE -> memory.putDouble(at, value);
        default -> memory.putLong(at, value);
      }
      return;
    }
    switch (this) {
      case BYTE -> ((byte[]) buffer)[index] = (byte) value;
      case BOOLEAN -> ((boolean[]) buffer)[index] = value != 0;
      case CHAR -> ((char[]) buffer)[index] = (char) value;
      case SHORT -> ((short[]) buffer)[index] = (short) value;
      case INT -> ((int[]) buffer)[index] = (int) value;
      case FLOAT -> ((float[]) buffer)[index] = value;
      case LONG -> ((long[]) buffer)[index] = value;
      case DOUBLE -> ((double[]) buffer)[index] = value;
      default -> ((Object[]) buffer)[index] = value;
    }
  }

  /** Keeps a fraction, which no model holds, from passing for the whole number beside it. */
  private static long whole(double value) {
    return value == (long) value ? (long) value : Long.MIN_VALUE;
  }
}
