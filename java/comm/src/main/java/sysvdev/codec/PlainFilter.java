package sysvdev.codec;

import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Asks the serial filter about a plain batch just what an ObjectInputStream would ask about the
 * same values. It counts the references and bytes of that stream, by the grammar in chapter 6 of
 * the Java Object Serialization Specification.
 */
final class PlainFilter {
  private static final int STREAM_HEADER_BYTES = 4;
  private static final int TAG_BYTES = 1;
  private static final int HANDLE_BYTES = 4;

  /** The length of the name, the serialVersionUID, the flags and the number of fields. */
  private static final int DESCRIPTOR_BYTES = 2 + 8 + 1 + 2;

  /** A box's one field: its type code, and the name "value" with its length. */
  private static final int FIELD_BYTES = 1 + 2 + 5;

  private final ObjectInputFilter filter;
  private final Set<Class<?>> described = new HashSet<>();
  private long references;
  private long bytes = STREAM_HEADER_BYTES;

  private record Question(
      Class<?> serialClass, long arrayLength, long depth, long references, long streamBytes)
      implements ObjectInputFilter.FilterInfo {}

  private PlainFilter(ObjectInputFilter filter) {
    this.filter = filter;
  }

  /** Returns null if a new stream would have no filter. */
  static PlainFilter create() {
    ObjectInputFilter filter =
        ObjectInputFilter.Config.getSerialFilterFactory()
            .apply(null, ObjectInputFilter.Config.getSerialFilter());
    return filter == null ? null : new PlainFilter(filter);
  }

  /** Begins any value, null included. */
  void value() {
    references++;
    bytes += TAG_BYTES;
  }

  void shared(int depth) throws InvalidClassException {
    bytes += HANDLE_BYTES;
    ask(null, -1, depth);
  }

  void string(String text) {
    long length = 0;
    for (char letter : text.toCharArray()) {
      length += letter >= 0x800 ? 3 : letter >= 0x80 || letter == 0 ? 2 : 1;
    }
    bytes += (length > 0xffff ? Long.BYTES : Short.BYTES) + length;
  }

  void box(Class<?> type, int valueBytes, int depth) throws InvalidClassException {
    describe(type, FIELD_BYTES, depth);
    bytes += valueBytes;
  }

  /** Elements that are objects take no bytes here, since they follow as values. */
  void array(Class<?> type, int length, int bytesEach, int depth) throws InvalidClassException {
    describe(type, 0, depth);
    bytes += Integer.BYTES;
    ask(type, length, depth);
    bytes += (long) length * bytesEach;
  }

  /**
   * A record or a collection is plain only if its sender has no filter. Its class is then asked
   * about, but the bytes of its fields are not counted.
   */
  void object(Class<?> type, int depth) throws InvalidClassException {
    describe(type, 0, depth);
  }

  void collection(Class<?> type, int size, int depth) throws InvalidClassException {
    object(type, depth);
    ask(type == ArrayList.class ? Object[].class : Map.Entry[].class, size, depth);
  }

  private void describe(Class<?> type, int fieldBytes, int depth) throws InvalidClassException {
    bytes += TAG_BYTES;
    if (!described.add(type)) {
      shared(depth);
      return;
    }
    bytes += DESCRIPTOR_BYTES + type.getName().length() + fieldBytes;
    ask(type, -1, depth);
    // The annotations end, and the superclass follows as a reference of its own.
    bytes += TAG_BYTES;
    references++;
    if (type.getSuperclass() == Number.class) {
      describe(Number.class, 0, depth + 1);
    } else {
      bytes += TAG_BYTES;
    }
  }

  private void ask(Class<?> type, long length, int depth) throws InvalidClassException {
    ObjectInputFilter.Status answer;
    RuntimeException cause = null;
    try {
      answer = filter.checkInput(new Question(type, length, depth, references, bytes));
    } catch (RuntimeException e) {
      answer = ObjectInputFilter.Status.REJECTED;
      cause = e;
    }
    if (answer == null || answer == ObjectInputFilter.Status.REJECTED) {
      InvalidClassException refusal = new InvalidClassException(
          type == null ? null : type.getTypeName(), "filter status: " + answer);
      refusal.initCause(cause);
      throw refusal;
    }
  }
}
