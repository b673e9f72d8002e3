package sysvdev.codec;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;

/** Java serialization, with the classes that {@link Loaders} finds. */
final class Serialization {
  private Serialization() {}

  /** Appends the kind of batch and its stream. */
  static void write(Object[] objects, Bytes out) throws IOException {
    boolean standard = isFiltered();
    out.write(standard ? Format.STANDARD : Format.CACHED);
    ObjectOutputStream stream = standard ? new ObjectOutputStream(out) : new CachedOutput(out);
    for (Object object : objects) {
      stream.writeObject(object);
    }
    stream.flush();
  }

  /** Ranks share their options, and a filter's limit on bytes is meant for the JDK's own form. */
  private static boolean isFiltered() {
    return ObjectInputFilter.Config.getSerialFilter() != null
        || ObjectInputFilter.Config.getSerialFilterFactory().getClass().getClassLoader() != null;
  }

  static void read(byte kind, byte[] bytes, int from, int to, Object[] objects)
      throws IOException, ClassNotFoundException {
    ObjectInputStream stream =
        kind == Format.STANDARD ? new Input(bytes, from, to) : new CachedInput(bytes, from, to);
    for (int i = 0; i < objects.length; i++) {
      objects[i] = stream.readObject();
    }
  }

  private static final class CachedOutput extends ObjectOutputStream {
    CachedOutput(OutputStream out) throws IOException {
      super(out);
    }

    @Override
    protected void writeClassDescriptor(ObjectStreamClass descriptor) throws IOException {
      Descriptor.write(descriptor, this);
    }
  }

  private static class Input extends ObjectInputStream {
    Input(byte[] bytes, int from, int to) throws IOException {
      super(new ByteArrayInputStream(bytes, from, to - from));
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass descriptor)
        throws IOException, ClassNotFoundException {
      try {
        return Loaders.find(descriptor.getName());
      } catch (ClassNotFoundException e) {
        // No loader finds a class such as int.class by its name.
        return super.resolveClass(descriptor);
      }
    }

    @Override
    protected Class<?> resolveProxyClass(String[] interfaces) throws ClassNotFoundException {
      return Loaders.findProxy(interfaces);
    }
  }

  private static final class CachedInput extends Input {
    private final int length;

    /** The stream resolves each descriptor before it reads the next. */
    private Descriptor latest;

    CachedInput(byte[] bytes, int from, int to) throws IOException {
      super(bytes, from, to);
      length = to - from;
    }

    @Override
    protected ObjectStreamClass readClassDescriptor() throws IOException, ClassNotFoundException {
      latest = Descriptor.read(this, length);
      return latest.model;
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass descriptor)
        throws IOException, ClassNotFoundException {
      Class<?> type = latest.usualClass();
      return type != null ? type : super.resolveClass(descriptor);
    }
  }
}
