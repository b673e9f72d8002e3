package sysvdev.codec;

import java.io.IOException;
import java.lang.reflect.Array;
import java.util.IdentityHashMap;
import java.util.Map;
import sysvdev.engine.Element;

/** Writes objects in the {@link Format}. */
public final class ObjectWriter {
  private final Bytes out;
  private final Map<Object, Integer> ordinals;

  private ObjectWriter(Bytes out, int expected) {
    this.out = out;
    ordinals = new IdentityHashMap<>(Math.min(expected, 1 << 16));
  }

  /** Appends the objects as one batch, or nothing if there are none or one cannot be written. */
  public static void write(Object[] objects, Bytes out) {
    if (objects.length == 0) {
      return;
    }
    int start = out.size();
    int end = start;
    try {
      out.room(Format.HEADER_BYTES).putInt(0).putInt(objects.length).put(Format.PLAIN);
      if (!new ObjectWriter(out, objects.length).values(objects, 1)) {
        out.resize(start + Format.HEADER_BYTES - 1);
        Serialization.write(objects, out);
      }
      out.room(0).putInt(start, out.size() - start - Integer.BYTES);
      end = out.size();
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw Failures.ofWriting(e);
    } finally {
      out.resize(end);
    }
  }

  /** Returns false on meeting something that is not plain. */
  private boolean values(Object[] values, int depth) {
    if (depth > Format.MAX_DEPTH) {
      return false;
    }
    for (Object value : values) {
      if (value == null) {
        out.write(Format.NULL);
      } else if (!value(value, depth)) {
        return false;
      }
    }
    return true;
  }

  private boolean value(Object value, int depth) {
    Class<?> type = value.getClass();
    int dimensions = 0;
    while (type.isArray()) {
      type = type.getComponentType();
      dimensions++;
    }
    int base = Format.OBJECT;
    while (base >= 0 && Format.BASES[base] != type) {
      base--;
    }
    if (base < 0 || base == Format.OBJECT && dimensions == 0) {
      return false;
    }
    Integer earlier = ordinals.putIfAbsent(value, ordinals.size());
    if (earlier != null) {
      out.room(5).put(Format.SHARED).putInt(earlier);
      return true;
    }
    out.room(2).put((byte) base).put((byte) dimensions);
    if (value instanceof Object[] array) {
      out.room(4).putInt(array.length);
      return values(array, depth + 1);
    }
    if (dimensions > 0) {
      primitives(Format.ELEMENTS[base], value);
    } else if (value instanceof String text) {
      primitives(Element.CHAR, text.toCharArray());
    } else {
      out.room(8).putLong(bits(value));
    }
    return true;
  }

  private void primitives(Element element, Object array) {
    int length = Array.getLength(array);
    Primitives.put(
        out.room(4 + (long) length * element.bytes()).putInt(length), element, array, 0, length);
  }

  /** All NaNs become one, as in a stream. Arrays keep theirs, which spares a pass over them. */
  private static long bits(Object box) {
    if (box instanceof Double number) {
      return Double.doubleToLongBits(number);
    } else if (box instanceof Float number) {
      return Float.floatToIntBits(number);
    } else if (box instanceof Boolean flag) {
      return flag ? 1 : 0;
    } else if (box instanceof Character letter) {
      return letter;
    }
    return ((Number) box).longValue();
  }
}
