package sysvdev.codec;

import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import sysvdev.engine.Element;

/** Reads objects in the {@link Format}, asking the serial filter what an object stream would. */
public final class ObjectReader {
  private static final int LEAST_BUCKETS = 16;
  private static final float LOAD_FACTOR = 0.75f;

  /** Before Java 19, a stream doubles the table of a map that would just fill it. */
  private static final boolean FITS_MAPS = Runtime.version().feature() >= 19;

  private final ByteBuffer in;
  private final List<Object> seen = new ArrayList<>();
  private final List<RecordDescriptor> recordClasses = new ArrayList<>();

  /** The arrays of the latest table. */
  private List<Object> detached;

  /** Null if nothing is filtered. */
  private PlainFilter filter;

  /** Reads from part of an array. */
  public ObjectReader(byte[] bytes, int from, int to) {
    this(bytes, from, to, List.of());
  }

  ObjectReader(byte[] bytes, int from, int to, List<Object> detached) {
    in = Bytes.view(bytes, from, to);
    this.detached = detached;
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
      Serialization.read(kind, in.array(), in.position(), end, objects, detached);
    } else if (kind == Format.PLAIN) {
      filter = PlainFilter.create();
      seen.clear();
      recordClasses.clear();
      values(objects, 1);
    } else if (kind == Format.TABLE && objects.length == 0) {
      table(Bytes.view(in.array(), in.position(), end));
    } else {
      throw Format.notObjects();
    }
    in.position(end);
    return objects;
  }

  private void table(ByteBuffer table) throws IOException {
    detached = Values.readTable(table);
    for (Object array : detached) {
      Primitives.get(table, Values.elementOf(array), array, 0, Array.getLength(array));
    }
  }

  private int length(int bytesEach) throws IOException {
    return check(in.getInt(), bytesEach);
  }

  /** Checks a count against the remaining bytes, before anything is allocated. */
  private int check(int length, int bytesEach) throws IOException {
    if (length < 0 || (long) length * bytesEach > in.remaining()) {
      throw Format.notObjects();
    }
    return length;
  }

  private void values(Object[] values, int depth) throws IOException, ClassNotFoundException {
    if (depth > Format.MAX_DEPTH) {
      throw Format.notObjects();
    }
    for (int i = 0; i < values.length; i++) {
      values[i] = value(depth);
    }
  }

  private Object value(int depth) throws IOException, ClassNotFoundException {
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
    if (base < 0) {
      return base == Format.DETACHED ? detachedArray(depth) : record(base, depth);
    }
    int dimensions = Byte.toUnsignedInt(in.get());
    if (dimensions > 0) {
      return array(base, dimensions, depth);
    }
    if (base >= Format.LIST && base <= Format.MAP) {
      return collection(base, depth);
    }
    Object value = base == Format.STRING ? string() : box(base, depth);
    seen.add(value);
    return value;
  }

  private Object array(int base, int dimensions, int depth)
      throws IOException, ClassNotFoundException {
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

  private Object detachedArray(int depth) throws IOException {
    Object array = detached.get(in.getInt());
    if (filter != null) {
      int bytesEach = Values.elementOf(array).bytes();
      filter.array(array.getClass(), Array.getLength(array), bytesEach, depth);
    }
    seen.add(array);
    return array;
  }

  /** As in a stream, what a record holds refers to it by null, since it is not yet made. */
  private Object record(int tag, int depth) throws IOException, ClassNotFoundException {
    if (tag != Format.RECORD || depth == Format.MAX_DEPTH) {
      throw Format.notObjects();
    }
    int ordinal = in.getInt();
    if (ordinal == recordClasses.size()) {
      recordClasses.add(RecordDescriptor.of(string()));
    }
    RecordDescriptor sent = recordClasses.get(ordinal);
    if (filter != null) {
      filter.object(sent.local.type, depth);
    }
    int place = seen.size();
    seen.add(null);
    Object[] components = sent.blank();
    for (int i = 0; i < sent.bases.length; i++) {
      int base = sent.bases[i];
      Object component =
          base == Format.OBJECT ? value(depth + 1) : Boxes.of(Format.ELEMENTS[base], in.getLong());
      if (sent.places[i] >= 0) {
        components[sent.places[i]] = component;
      }
    }
    Object record = sent.local.create(components);
    seen.set(place, record);
    return record;
  }

  /** The capacities are those that a stream would give, so that the order of iteration is too. */
  private Object collection(int base, int depth) throws IOException, ClassNotFoundException {
    int size = length(1);
    if (depth == Format.MAX_DEPTH) {
      throw Format.notObjects();
    }
    if (filter != null) {
      filter.collection(Format.BASES[base], size, depth);
    }
    if (base == Format.MAP) {
      Map<Object, Object> map = size == 0 ? new HashMap<>() : new HashMap<>(buckets(size));
      seen.add(map);
      for (int i = 0; i < size; i++) {
        map.put(value(depth + 1), value(depth + 1));
      }
      return map;
    }
    Collection<Object> members =
        base == Format.SET
            ? new HashSet<>((int) (size * (1 / LOAD_FACTOR)))
            : new ArrayList<>(size);
    seen.add(members);
    for (int i = 0; i < size; i++) {
      members.add(value(depth + 1));
    }
    return members;
  }

  private static int buckets(int size) {
    double needed = FITS_MAPS ? Math.ceil(size / (double) LOAD_FACTOR) : size / LOAD_FACTOR + 1;
    return Math.max(LEAST_BUCKETS, (int) needed);
  }

  private String string() throws IOException {
    int length = in.getInt();
    String text;
    if (length < 0) {
      int start = in.position();
      in.position(start + check(~length, 1));
      text = new String(in.array(), start, ~length, StandardCharsets.ISO_8859_1);
    } else {
      char[] letters = new char[check(length, Character.BYTES)];
      Primitives.get(in, Element.CHAR, letters, 0, length);
      text = new String(letters);
    }
    if (filter != null) {
      filter.string(text);
    }
    return text;
  }

  private Object box(int base, int depth) throws IOException {
    if (base >= Format.LIST) {
      throw Format.notObjects();
    }
    Element element = Format.ELEMENTS[base - Format.FIRST_BOX];
    if (filter != null) {
      filter.box(Format.BASES[base], element.bytes(), depth);
    }
    return Boxes.of(element, in.getLong());
  }
}
