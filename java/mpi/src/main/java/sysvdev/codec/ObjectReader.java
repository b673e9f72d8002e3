package sysvdev.codec;

import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.StreamCorruptedException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import sysvdev.Element;
import sysvdev.MessagingException;

/** Reads objects in the {@link Format}, asking the serial filter what an object stream would. */
public final class ObjectReader {
  private final ByteBuffer in;
  private final List<Object> seen = new ArrayList<>();
  private ObjectInputFilter filter;
  private int batchStart;
  private long references;

  /** Reads from part of an array. */
  public ObjectReader(byte[] bytes, int from, int to) {
    in = Bytes.view(bytes, from, to);
  }

  /** Returns the index of the next unread byte. */
  public int position() {
    return in.position();
  }

  /** Reads all objects. */
  public Object[] readAll() {
    return read(Integer.MAX_VALUE);
  }

  /** Reads whole batches until it has at least the given number of objects, or all there are. */
  public Object[] read(int wanted) {
    List<Object> objects = new ArrayList<>();
    try {
      while (objects.size() < wanted && in.hasRemaining()) {
        Collections.addAll(objects, batch());
      }
    } catch (IOException | ClassNotFoundException | RuntimeException | StackOverflowError e) {
      MessagingException failure = new MessagingException(explain(e));
      failure.initCause(e);
      throw failure;
    }
    return objects.toArray();
  }

  private static String explain(Throwable cause) {
    // A stream wraps the failure to find a class for a descriptor.
    Throwable missing = cause instanceof InvalidClassException ? cause.getCause() : cause;
    if (missing instanceof ClassNotFoundException) {
      return "the message holds an object of class " + missing.getMessage()
          + ", which this rank cannot load; put the class on every rank's class path";
    } else if (cause instanceof StackOverflowError) {
      return "the objects are linked too deeply to deserialize; use an array, or raise -Xss";
    } else if (cause instanceof InvalidClassException
        && String.valueOf(cause.getMessage()).contains("filter status")) {
      return "the serial filter refused an object (" + cause.getMessage()
          + "); allow it in jdk.serialFilter if it is expected";
    }
    return "the objects cannot be deserialized: " + cause;
  }

  private Object[] batch() throws IOException, ClassNotFoundException {
    batchStart = in.position();
    int end = length(1) + in.position();
    Object[] objects = new Object[length(1)];
    byte kind = in.get();
    if (kind == Format.SERIALIZED) {
      Serialization.read(in.array(), in.position(), end, objects);
    } else if (kind == Format.PLAIN) {
      filter =
          ObjectInputFilter.Config.getSerialFilterFactory()
              .apply(null, ObjectInputFilter.Config.getSerialFilter());
      seen.clear();
      references = 0;
      values(objects, 1);
    } else {
      throw notObjects();
    }
    in.position(end);
    return objects;
  }

  /** Reads a number of things that must fit in what is left, so that none is allocated in vain. */
  private int length(int bytesEach) throws IOException {
    int length = in.getInt();
    if (length < 0 || (long) length * bytesEach > in.remaining()) {
      throw notObjects();
    }
    return length;
  }

  private static IOException notObjects() {
    return new StreamCorruptedException("the bytes at this position were not made from objects");
  }

  private void values(Object[] values, int depth) throws IOException {
    if (depth > Format.MAX_DEPTH) {
      throw notObjects();
    }
    for (int i = 0; i < values.length; i++) {
      values[i] = value(depth);
    }
  }

  private Object value(int depth) throws IOException {
    references++;
    int base = in.get();
    if (base == Format.NULL) {
      return null;
    }
    if (base == Format.SHARED) {
      ask(null, -1, depth);
      return seen.get(in.getInt());
    }
    int dimensions = Byte.toUnsignedInt(in.get());
    if (dimensions > 0) {
      return array(base, dimensions, depth);
    }
    Object value = base == Format.STRING ? string() : box(base, depth);
    seen.add(value);
    return value;
  }

  private Object array(int base, int dimensions, int depth) throws IOException {
    Class<?> component = Format.BASES[base];
    for (int i = 1; i < dimensions; i++) {
      component = component.arrayType();
    }
    int length = length(component.isPrimitive() ? Format.ELEMENTS[base].bytes() : 1);
    if (filter != null) {
      ask(component.arrayType(), length, depth);
    }
    Object array = Array.newInstance(component, length);
    seen.add(array);
    if (array instanceof Object[] values) {
      values(values, depth + 1);
    } else {
      Primitives.get(in, Format.ELEMENTS[base], array, 0, length);
    }
    return array;
  }

  private String string() throws IOException {
    char[] letters = new char[length(Character.BYTES)];
    Primitives.get(in, Element.CHAR, letters, 0, letters.length);
    return new String(letters);
  }

  private Object box(int base, int depth) throws IOException {
    Class<?> type = Format.BASES[base];
    ask(type, -1, depth);
    if (type.getSuperclass() == Number.class) {
      ask(Number.class, -1, depth);
    }
    long bits = in.getLong();
    return switch (Format.ELEMENTS[base - Format.FIRST_BOX]) {
      case BYTE -> Byte.valueOf((byte) bits);
      case CHAR -> Character.valueOf((char) bits);
      case SHORT -> Short.valueOf((short) bits);
      case BOOLEAN -> Boolean.valueOf(bits != 0);
      case INT -> Integer.valueOf((int) bits);
      case LONG -> Long.valueOf(bits);
      case FLOAT -> Float.valueOf(Float.intBitsToFloat((int) bits));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(bits));
      default -> throw notObjects();
    };
  }

  private void ask(Class<?> type, long length, int depth) throws InvalidClassException {
    if (filter == null) {
      return;
    }
    ObjectInputFilter.Status answer =
        filter.checkInput(
            new Question(type, length, depth, references, in.position() - batchStart));
    if (answer == null || answer == ObjectInputFilter.Status.REJECTED) {
      throw new InvalidClassException(
          type == null ? null : type.getTypeName(), "filter status: " + answer);
    }
  }

  private record Question(
      Class<?> serialClass, long arrayLength, long depth, long references, long streamBytes)
      implements ObjectInputFilter.FilterInfo {}
}
