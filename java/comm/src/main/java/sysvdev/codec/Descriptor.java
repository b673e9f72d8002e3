package sysvdev.codec;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A class as the sender has it. Writing and parsing descriptors is most of the cost of a small
 * object, so each side does that once for a class, and after that only copies or compares bytes.
 * Parsing loads no class: the stream asks its filter and matches the fields, as it always does.
 *
 * <pre>
 * descriptor   int length of the rest, int hash of the rest, byte origin, the JDK's descriptor
 * </pre>
 */
final class Descriptor {
  /** Origins: which of the sender's loaders defined the class. */
  private static final byte JDK = 0;

  private static final byte LIBRARY = 1;
  private static final byte OTHER = 2;

  private static final int MAX_PARSED = 4096;
  private static final Map<Integer, Descriptor> PARSED = new ConcurrentHashMap<>();

  private static final ClassValue<byte[]> ENCODED =
      new ClassValue<>() {
        @Override
        protected byte[] computeValue(Class<?> type) {
          return encode(ObjectStreamClass.lookupAny(type));
        }
      };

  /** Bound to no class, so that streams can share it. */
  final ObjectStreamClass model;

  private final byte[] bytes;
  private volatile Class<?> libraryClass;

  private Descriptor(byte[] bytes) throws IOException, ClassNotFoundException {
    this.bytes = bytes;
    model = new Parser(bytes).parse();
  }

  static void write(ObjectStreamClass descriptor, ObjectOutputStream out) throws IOException {
    Class<?> type = descriptor.forClass();
    // A program may pass on a descriptor that it has read.
    boolean isLocal = type != null && ObjectStreamClass.lookupAny(type) == descriptor;
    out.write(isLocal ? ENCODED.get(type) : encode(descriptor));
  }

  /** Reads one from a stream that has at most {@code limit} bytes. */
  static Descriptor read(ObjectInputStream in, int limit)
      throws IOException, ClassNotFoundException {
    long header = in.readLong();
    int length = (int) (header >> Integer.SIZE);
    if (length < 1 || length > limit) {
      throw Format.notObjects();
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    Integer hash = (int) header;
    Descriptor descriptor = PARSED.get(hash);
    if (descriptor == null || !Arrays.equals(bytes, descriptor.bytes)) {
      descriptor = new Descriptor(bytes);
      if (PARSED.size() >= MAX_PARSED) {
        PARSED.clear();
      }
      PARSED.put(hash, descriptor);
    }
    return descriptor;
  }

  /**
   * Returns the class if it is known without a walk of the stack, which costs more than a message,
   * and else null. It is known if neither the sender nor this thread uses another class loader.
   */
  Class<?> usualClass() {
    boolean isUsual = bytes[0] == JDK || bytes[0] == LIBRARY && Loaders.isContextLoaderUsual();
    if (isUsual && libraryClass == null) {
      libraryClass = Loaders.findInLibrary(model.getName());
    }
    return isUsual ? libraryClass : null;
  }

  private static byte[] encode(ObjectStreamClass descriptor) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(originOf(descriptor.forClass()));
    try {
      new Printer(out).print(descriptor);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    byte[] rest = out.toByteArray();
    return ByteBuffer.allocate(Long.BYTES + rest.length)
        .putInt(rest.length).putInt(Arrays.hashCode(rest)).put(rest).array();
  }

  private static byte originOf(Class<?> type) {
    if (type == null) {
      return OTHER;
    }
    ClassLoader loader = type.getClassLoader();
    return Loaders.isJdk(loader) ? JDK : loader == Loaders.LIBRARY ? LIBRARY : OTHER;
  }

  /** A stream of its own keeps the descriptor free of references to the rest of the message. */
  private static final class Printer extends ObjectOutputStream {
    Printer(ByteArrayOutputStream out) throws IOException {
      super(out);
    }

    @Override
    protected void writeStreamHeader() {}

    void print(ObjectStreamClass descriptor) throws IOException {
      writeClassDescriptor(descriptor);
      flush();
    }
  }

  private static final class Parser extends ObjectInputStream {
    Parser(byte[] bytes) throws IOException {
      super(new ByteArrayInputStream(bytes, 1, bytes.length - 1));
    }

    @Override
    protected void readStreamHeader() {}

    ObjectStreamClass parse() throws IOException, ClassNotFoundException {
      return readClassDescriptor();
    }
  }
}
