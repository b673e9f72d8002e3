package sysvdev.launch;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gives a rank its own copy of every class on the class path, and so its own statics. Only
 * sysvdev's core is shared, since the JVM binds the native library to one loader.
 */
final class RankLoader extends ClassLoader {
  private static final String RANK_SYSTEM = RankSystem.class.getName();
  private static final Map<String, byte[]> REDIRECTED = new ConcurrentHashMap<>();
  private static volatile boolean copiesModules;

  static {
    registerAsParallelCapable();
  }

  final ThreadRank rank;

  private RankLoader(ThreadRank rank) {
    super(getSystemClassLoader());
    this.rank = rank;
  }

  /** Treats the module path like the class path, for a program that {@code java} found there. */
  static void copyModules() {
    copiesModules = true;
  }

  /** Returns a loader whose classes use the streams, the hooks and the exit of {@code rank}. */
  static ClassLoader create(ThreadRank rank) throws ReflectiveOperationException {
    ClassLoader loader = new RankLoader(rank);
    loader.loadClass(RANK_SYSTEM).getConstructor(ThreadRank.class).newInstance(rank);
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

  /** The JDK asks here for a package's annotations, and for a module's service providers. */
  @Override
  protected Class<?> findClass(String module, String name) {
    try {
      return loadClass(name);
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }

  /** The modules of {@code sysvrun -m} are on the class path too. */
  @Override
  protected URL findResource(String module, String name) {
    return getParent().getResource(name);
  }

  private boolean isShared(Class<?> type) {
    String its = type.getPackageName();
    return type.getClassLoader() != getParent() || isShared(type.getModule())
        // SharedMemory belongs to a front, and names its rank's own mpi.Intracomm.
        || its.equals("sysvdev") && !type.getName().equals("sysvdev.SharedMemory")
        || its.equals("sysvdev.engine")
        || its.equals("sysvdev.launch") && type != RankSystem.class;
  }

  private static boolean isShared(Module module) {
    return module.isNamed() && (!copiesModules || module.getName().startsWith("jdk."));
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
    copyPackageOf(original);
    return defineClass(name, bytes, 0, bytes.length, original.getProtectionDomain());
  }

  private synchronized void copyPackageOf(Class<?> original) {
    Package its = original.getPackage();
    if (getDefinedPackage(its.getName()) == null && !its.getName().isEmpty()) {
      URL seal =
          its.isSealed() ? original.getProtectionDomain().getCodeSource().getLocation() : null;
      definePackage(its.getName(), its.getSpecificationTitle(), its.getSpecificationVersion(),
          its.getSpecificationVendor(), its.getImplementationTitle(),
          its.getImplementationVersion(), its.getImplementationVendor(), seal);
    }
  }
}
