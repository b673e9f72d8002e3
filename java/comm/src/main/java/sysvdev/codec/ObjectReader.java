package sysvdev.codec;

import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import sysvdev.engine.Element;

/** Reads objects in the {@link Format}, asking the serial filter what an object stream would. */
public final class ObjectReader {
  private final ByteBuffer in;
  private final List<Object> seen = new ArrayList<>();

  /** Null if nothing is filtered. */
  private PlainFilter filter;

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
      throw Failures.ofReading(e);
    }
    return objects.toArray();
  }

  private Object[] batch() throws IOException, ClassNotFoundException {
    int end = length(1) + in.position();
    Object[] objects = new Object[length(1)];
    byte kind = in.get();
    if (kind == Format.CACHED || kind == Format.STANDARD) {
      Serialization.read(kind, in.array(), in.position(), end, objects);
    } else if (kind == Format.PLAIN) {
      filter = PlainFilter.create();
      seen.clear();
      values(objects, 1);
    } else {
      throw Format.notObjects();
    }
    in.position(end);
    return objects;
  }

  /** Reads a count, and checks it against the remaining bytes before anything is allocated. */
  private int length(int bytesEach) throws IOException {
    int length = in.getInt();
    if (length < 0 || (long) length * bytesEach > in.remaining()) {
      throw Format.notObjects();
    }
    return length;
  }

  private void values(Object[] values, int depth) throws IOException {
    if (depth > Format.MAX_DEPTH) {
      throw Format.notObjects();
    }
    for (int i = 0; i < values.length; i++) {
      values[i] = value(depth);
    }
  }

  private Object value(int depth) throws IOException {
    if (filter != null) {
      filter.value();
    }
    int base = in.get();
    if (base == Format.NULL) {
      return null;
    }
    if (base == Format.SHARED) {
      if (filter != null) {
        filter.shared(depth);
      }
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
    int bytesEach = component.isPrimitive() ? Format.ELEMENTS[base].bytes() : 0;
    int length = length(Math.max(1, bytesEach));
    if (filter != null) {
      filter.array(component.arrayType(), length, bytesEach, depth);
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
    if (filter != null) {
      filter.string(letters);
    }
    return new String(letters);
  }

  /** A stream makes a new box for each one written, where valueOf would merge equal ones. */
  @SuppressWarnings({"deprecation", "removal"})
  private Object box(int base, int depth) throws IOException {
    Element element = Format.ELEMENTS[base - Format.FIRST_BOX];
    if (filter != null) {
      filter.box(Format.BASES[base], element.bytes(), depth);
    }
    long bits = in.getLong();
    return switch (element) {
      case BYTE -> new Byte((byte) bits);
      case CHAR -> new Character((char) bits);
      case SHORT -> new Short((short) bits);
      case BOOLEAN -> new Boolean(bits != 0);
      case INT -> new Integer((int) bits);
      case LONG -> new Long(bits);
      case FLOAT -> new Float(Float.intBitsToFloat((int) bits));
      case DOUBLE -> new Double(Double.longBitsToDouble(bits));
      default -> throw Format.notObjects();
    };
  }
}
