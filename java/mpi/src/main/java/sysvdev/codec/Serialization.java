package sysvdev.codec;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidClassException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Objects;

/**
 * Java serialization with short class descriptors. Parsing full ones is most of the cost of a small
 * object, and ranks run the same classes, so a name and a fingerprint are enough.
 */
final class Serialization {
  private static final ClassValue<Long> FINGERPRINTS =
      new ClassValue<>() {
        @Override
        protected Long computeValue(Class<?> type) {
          ObjectStreamClass descriptor = ObjectStreamClass.lookupAny(type);
          long hash = descriptor.getSerialVersionUID();
          for (ObjectStreamField field : descriptor.getFields()) {
            hash = 31 * (31 * hash + field.getName().hashCode()) + field.getTypeCode();
          }
          return hash;
        }
      };

  private Serialization() {}

  static void write(Object[] objects, Bytes out) throws IOException {
    ObjectOutputStream stream = new Output(out);
    for (Object object : objects) {
      stream.writeObject(object);
    }
    stream.flush();
  }

  static void read(byte[] bytes, int from, int to, Object[] objects)
      throws IOException, ClassNotFoundException {
    ObjectInputStream stream = new Input(new ByteArrayInputStream(bytes, from, to - from));
    for (int i = 0; i < objects.length; i++) {
      objects[i] = stream.readObject();
    }
  }

  /** Asks the thread's context loader, then the loaders of the calling code. */
  private static Class<?> find(String name) throws ClassNotFoundException {
    try {
      return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
    } catch (ClassNotFoundException missing) {
      List<ClassLoader> loaders =
          StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
              .walk(
                  frames ->
                      frames
                          .map(frame -> frame.getDeclaringClass().getClassLoader())
                          .filter(Objects::nonNull)
                          .distinct()
                          .toList());
      for (ClassLoader loader : loaders) {
        try {
          return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
          missing.addSuppressed(e);
        }
      }
      throw new ClassNotFoundException(name, missing);
    }
  }

  private static final class Output extends ObjectOutputStream {
    Output(OutputStream out) throws IOException {
      super(out);
    }

    @Override
    protected void writeClassDescriptor(ObjectStreamClass descriptor) throws IOException {
      Class<?> type = descriptor.forClass();
      // No loader finds a class such as int.class by its name.
      writeBoolean(type.isPrimitive());
      if (type.isPrimitive()) {
        super.writeClassDescriptor(descriptor);
      } else {
        writeUTF(type.getName());
        writeLong(FINGERPRINTS.get(type));
      }
    }
  }

  private static final class Input extends ObjectInputStream {
    Input(InputStream in) throws IOException {
      super(in);
    }

    @Override
    protected ObjectStreamClass readClassDescriptor() throws IOException, ClassNotFoundException {
      if (readBoolean()) {
        return super.readClassDescriptor();
      }
      Class<?> type = find(readUTF());
      if (readLong() != FINGERPRINTS.get(type)) {
        throw new InvalidClassException(
            type.getName(), "the sender has another version; give every rank the same class files");
      }
      return ObjectStreamClass.lookupAny(type);
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass descriptor)
        throws IOException, ClassNotFoundException {
      Class<?> type = descriptor.forClass();
      return type != null ? type : super.resolveClass(descriptor);
    }

    @Override
    @SuppressWarnings("deprecation") // The stream wants the class, not an instance.
    protected Class<?> resolveProxyClass(String[] names) throws ClassNotFoundException {
      Class<?>[] interfaces = new Class<?>[names.length];
      ClassLoader loader = null;
      for (int i = 0; i < names.length; i++) {
        interfaces[i] = find(names[i]);
        loader = loader == null ? interfaces[i].getClassLoader() : loader;
      }
      return Proxy.getProxyClass(loader, interfaces);
    }
  }
}
