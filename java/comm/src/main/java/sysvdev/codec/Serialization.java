package sysvdev.codec;

import java.io.ByteArrayInputStream;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.List;

/** Java serialization, with the classes that {@link Loaders} finds. */
final class Serialization {
  /** Whether the program's own code writes a class's objects. */
  private static final ClassValue<Boolean> WRITES_ITSELF =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          if (type.isArray() || Loaders.isJdk(type.getClassLoader())) {
            return false;
          }
          try {
            type.getDeclaredMethod("writeObject", ObjectOutputStream.class);
            return true;
          } catch (NoSuchMethodException e) {
            return Externalizable.class.isAssignableFrom(type) || get(type.getSuperclass());
          }
        }
      };

  private Serialization() {}

  /** Stands in a stream for a detached array. */
  private static final class Detached implements Serializable {
    private static final long serialVersionUID = 1;

    final int index;

    Detached(int index) {
      this.index = index;
    }
  }

  /** Appends the kind of batch and its stream. Long arrays may go to a list that is given. */
  static void write(Object[] objects, Bytes out, List<Object> detached) throws IOException {
    boolean standard = isFiltered();
    out.write(standard ? Format.STANDARD : Format.CACHED);
    ObjectOutputStream stream =
        standard ? new ObjectOutputStream(out) : new CachedOutput(out, detached);
    for (Object object : objects) {
      stream.writeObject(object);
    }
    stream.flush();
  }

  /** Ranks share their options, and a filter's limit on bytes is meant for the JDK's own form. */
  static boolean isFiltered() {
    return ObjectInputFilter.Config.getSerialFilter() != null
        || ObjectInputFilter.Config.getSerialFilterFactory().getClass().getClassLoader() != null;
  }

  static void read(
      byte kind, byte[] bytes, int from, int to, Object[] objects, List<Object> detached)
      throws IOException, ClassNotFoundException {
    ObjectInputStream stream =
        kind == Format.STANDARD
            ? new Input(bytes, from, to)
            : new CachedInput(bytes, from, to, detached);
    for (int i = 0; i < objects.length; i++) {
      objects[i] = stream.readObject();
    }
  }

  private static final class CachedOutput extends ObjectOutputStream {
    private final List<Object> detached;

    /** Such code may change an array once it has written it, and nothing tells when it ends. */
    private boolean hasMetCustomCode;

    CachedOutput(OutputStream out, List<Object> detached) throws IOException {
      super(out);
      this.detached = detached;
      enableReplaceObject(detached != null);
    }

    @Override
    protected Object replaceObject(Object object) {
      if (object == null || hasMetCustomCode) {
        return object;
      }
      if (!Values.isLongArray(object)) {
        hasMetCustomCode = WRITES_ITSELF.get(object.getClass());
        return object;
      }
      detached.add(object);
      return new Detached(detached.size() - 1);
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
    private final List<Object> detached;

    /** The stream resolves each descriptor before it reads the next. */
    private Descriptor latest;

    CachedInput(byte[] bytes, int from, int to, List<Object> detached) throws IOException {
      super(bytes, from, to);
      length = to - from;
      this.detached = detached;
      enableResolveObject(!detached.isEmpty());
    }

    @Override
    protected Object resolveObject(Object object) {
      return object instanceof Detached array ? detached.get(array.index) : object;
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
