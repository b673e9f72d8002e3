package sysvdev.codec;

import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import sysvdev.engine.Element;

/** Writes objects in the {@link Format}. */
public final class ObjectWriter {
  private static final char LAST_OF_LATIN_1 = 0xff;

  private final Bytes out;
  private final Ordinals ordinals;
  private final List<RecordClass> recordClasses = new ArrayList<>();

  /** Null if long arrays stay in the batch. */
  private final List<Object> detached;

  private ObjectWriter(Bytes out, int expected, List<Object> detached) {
    this.out = out;
    this.detached = detached;
    ordinals = new Ordinals(expected);
  }

  /** Appends the objects as one batch, or nothing if there are none or one cannot be written. */
  public static void write(Object[] objects, Bytes out) {
    write(objects, out, null);
  }

  /** Unless the list is null, long arrays go there, and only their indices into the batch. */
  static void write(Object[] objects, Bytes out, List<Object> detached) {
    if (objects.length == 0) {
      return;
    }
    int start = out.size();
    int end = start;
    try {
      out.room(Format.HEADER_BYTES).putInt(0).putInt(objects.length).put(Format.PLAIN);
      if (!new ObjectWriter(out, objects.length, detached).values(objects, 1)) {
        out.resize(start + Format.HEADER_BYTES - 1);
        if (detached != null) {
          detached.clear();
        }
        Serialization.write(objects, out, detached);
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
    for (Object value : values) {
      if (!value(value, depth)) {
        return false;
      }
    }
    return true;
  }

  private boolean value(Object value, int depth) {
    if (value == null) {
      out.write(Format.NULL);
      return true;
    }
    Class<?> type = value.getClass();
    if (value instanceof Record) {
      return record(value, RecordClass.of(type), depth);
    }
    int dimensions = 0;
    while (type.isArray()) {
      type = type.getComponentType();
      dimensions++;
    }
    int base = Format.baseOf(type);
    boolean isCollection = dimensions == 0 && base >= Format.LIST && base <= Format.MAP;
    if (base < 0 || base == Format.OBJECT && dimensions == 0
        || depth == Format.MAX_DEPTH && (isCollection || value instanceof Object[])
        || isCollection && Serialization.isFiltered()) {
      return false;
    }
    if (refersToEarlier(value)) {
      return true;
    }
    if (detached != null && Values.isLongArray(value) && !Serialization.isFiltered()) {
      out.room(5).put(Format.DETACHED).putInt(detached.size());
      detached.add(value);
      return true;
    }
    out.room(2).put((byte) base).put((byte) dimensions);
    if (value instanceof String text) {
      string(text);
    } else if (value instanceof Object[] array) {
      out.room(4).putInt(array.length);
      return values(array, depth + 1);
    } else if (isCollection) {
      return base == Format.MAP
          ? entries((Map<?, ?>) value, depth + 1)
          : members((Collection<?>) value, depth + 1);
    } else if (dimensions > 0) {
      primitives(Format.ELEMENTS[base], value);
    } else {
      out.room(8).putLong(Boxes.bits(value));
    }
    return true;
  }

  private boolean refersToEarlier(Object value) {
    int earlier = ordinals.add(value);
    if (earlier >= 0) {
      out.room(5).put(Format.SHARED).putInt(earlier);
    }
    return earlier >= 0;
  }

  private boolean record(Object record, RecordClass type, int depth) {
    if (type == null || !type.isPlain || depth == Format.MAX_DEPTH) {
      return false;
    }
    int ordinal = recordClasses.indexOf(type);
    if (ordinal < 0 && Serialization.isFiltered()) {
      return false;
    }
    if (refersToEarlier(record)) {
      return true;
    }
    out.room(5).put(Format.RECORD).putInt(ordinal < 0 ? recordClasses.size() : ordinal);
    if (ordinal < 0) {
      recordClasses.add(type);
      string(type.description);
    }
    for (int i = 0; i < type.bases.length; i++) {
      Object component = type.component(record, i);
      if (type.bases[i] != Format.OBJECT) {
        out.room(8).putLong(Boxes.bits(component));
      } else if (!value(component, depth + 1)) {
        return false;
      }
    }
    return true;
  }

  private boolean members(Collection<?> collection, int depth) {
    Object[] members = collection.toArray();
    out.room(4).putInt(members.length);
    return values(members, depth);
  }

  private boolean entries(Map<?, ?> map, int depth) {
    out.room(4).putInt(map.size());
    boolean isFirst = true;
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      if (!value(entry.getKey(), depth) || !value(entry.getValue(), depth)) {
        return false;
      }
      // Most maps that are not plain show it in their first entry, and need no room.
      if (isFirst) {
        ordinals.expect(2L * map.size());
        isFirst = false;
      }
    }
    return true;
  }

  @SuppressWarnings("deprecation") // This getBytes keeps the low bytes, and makes no array.
  private void string(String text) {
    int length = text.length();
    int bits = 0;
    for (int i = 0; i < length; i++) {
      bits |= text.charAt(i);
    }
    if (bits > LAST_OF_LATIN_1) {
      primitives(Element.CHAR, text.toCharArray());
      return;
    }
    ByteBuffer room = out.room(4L + length).putInt(~length);
    text.getBytes(0, length, room.array(), room.position());
    room.position(room.position() + length);
  }

  private void primitives(Element element, Object array) {
    int length = Array.getLength(array);
    Primitives.put(
        out.room(4 + (long) length * element.bytes()).putInt(length), element, array, 0, length);
  }
}
