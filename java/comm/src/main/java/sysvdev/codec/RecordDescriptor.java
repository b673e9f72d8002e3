package sysvdev.codec;

import java.io.IOException;
import java.io.InvalidClassException;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A {@link RecordClass} as the sender has it, matched with the receiver's. As in a stream,
 * components go by name: one that the sender lacks gets zero or null, and one too many is dropped.
 *
 * <pre>
 * text   LIBRARY or OTHER, as is the class's loader, its name, (';', 'A' + base, component)...
 * </pre>
 */
final class RecordDescriptor {
  private static final char LIBRARY = 'L';
  private static final char OTHER = 'O';
  private static final int MAX_KEPT = 4096;

  /** By their text, those whose class is the library's loader's, so that none keeps another. */
  private static final Map<String, RecordDescriptor> KEPT = new ConcurrentHashMap<>();

  final RecordClass local;

  /** For each of the sender's components: its base, and its index at the receiver or -1. */
  final int[] bases;

  final int[] places;
  private final Object[] defaults;

  private RecordDescriptor(String[] words, Class<?> type) throws IOException {
    local = RecordClass.of(type);
    if (local == null || !local.isPlain) {
      throw new InvalidClassException(type.getName(), "incompatible with the sender's record");
    }
    defaults = new Object[local.bases.length];
    for (int i = 0; i < defaults.length; i++) {
      int base = local.bases[i];
      defaults[i] = base == Format.OBJECT ? null : Boxes.of(Format.ELEMENTS[base], 0);
    }
    bases = new int[words.length - 1];
    places = new int[bases.length];
    for (int i = 0; i < bases.length; i++) {
      String name = words[i + 1].substring(1);
      bases[i] = words[i + 1].charAt(0) - 'A';
      places[i] = local.fields.length - 1;
      while (places[i] >= 0 && !local.fields[places[i]].getName().equals(name)) {
        places[i]--;
      }
      if (places[i] >= 0 && local.bases[places[i]] != bases[i]) {
        throw new InvalidClassException(type.getName(), "incompatible types for field " + name);
      }
    }
  }

  static String describe(Class<?> type, Field[] fields, int[] bases) {
    StringBuilder text = new StringBuilder();
    text.append(type.getClassLoader() == Loaders.LIBRARY ? LIBRARY : OTHER).append(type.getName());
    for (int i = 0; i < fields.length; i++) {
      text.append(';').append((char) ('A' + bases[i])).append(fields[i].getName());
    }
    return text.toString();
  }

  /** Finds the class as {@link Descriptor} does, and does not initialize it. */
  static RecordDescriptor of(String text) throws IOException, ClassNotFoundException {
    boolean isUsual = text.charAt(0) == LIBRARY && Loaders.isContextLoaderUsual();
    RecordDescriptor descriptor = isUsual ? KEPT.get(text) : null;
    if (descriptor != null) {
      return descriptor;
    }
    String[] words = text.split(";");
    String name = words[0].substring(1);
    Class<?> usual = isUsual ? Loaders.findInLibrary(name) : null;
    descriptor = new RecordDescriptor(words, usual != null ? usual : Loaders.find(name));
    if (usual != null && KEPT.size() < MAX_KEPT) {
      KEPT.put(text, descriptor);
    }
    return descriptor;
  }

  /** Returns arguments for the constructor that are all zero or null. */
  Object[] blank() {
    return defaults.clone();
  }
}
