package sysvdev.launch;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;

/**
 * Gives a rank its own copy of every class on the class path, and so its own statics. Only
 * sysvdev's core is shared, since the JVM binds the native library to one loader.
 */
final class RankLoader extends ClassLoader {
  private static final String RANK_SYSTEM = RankSystem.class.getName();
  private static final Map<String, byte[]> REDIRECTED = new ConcurrentHashMap<>();

  static {
    registerAsParallelCapable();
  }

  private RankLoader() {
    super(getSystemClassLoader());
  }

  /** Returns a loader whose classes use these streams, and call {@code exit} to exit. */
  static ClassLoader create(InputStream in, PrintStream out, PrintStream err, IntConsumer exit)
      throws ReflectiveOperationException {
    ClassLoader loader = new RankLoader();
    Class<?>[] parameters = {
      InputStream.class, PrintStream.class, PrintStream.class, IntConsumer.class
    };
    loader.loadClass(RANK_SYSTEM).getMethod("connect", parameters).invoke(null, in, out, err, exit);
    return loader;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      // The original is never initialised. It tells where the class is from, as java sees it.
      Class<?> original = getParent().loadClass(name);
      return isShared(original) ? original : copy(original);
    }
  }

  private boolean isShared(Class<?> type) {
    String its = type.getPackageName();
    return type.getClassLoader() != getParent() || type.getModule().isNamed()
        || its.equals("sysvdev") || its.equals("sysvdev.launch") && type != RankSystem.class;
  }

  private Class<?> copy(Class<?> original) throws ClassNotFoundException {
    String name = original.getName();
    byte[] bytes = REDIRECTED.get(name);
    if (bytes == null) {
      try (InputStream file = original.getModule()
          .getResourceAsStream(name.replace('.', '/') + ".class")) {
        bytes = Redirector.redirect(file.readAllBytes());
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
      REDIRECTED.put(name, bytes);
    }
    copy(original.getPackage());
    return defineClass(name, bytes, 0, bytes.length, original.getProtectionDomain());
  }

  private synchronized void copy(Package its) {
    if (getDefinedPackage(its.getName()) == null && !its.getName().isEmpty()) {
      definePackage(its.getName(), its.getSpecificationTitle(), its.getSpecificationVersion(),
          its.getSpecificationVendor(), its.getImplementationTitle(),
          its.getImplementationVersion(), its.getImplementationVendor(), null);
    }
  }
}
