package sysvdev.codec;

import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds classes as an ObjectInputStream would if the program read it in place of its MPI call: in
 * the loader of the nearest code on the stack. Where that stream would give up, the loaders of the
 * other callers are asked, then the library's, and then the thread's context loader.
 */
final class Loaders {
  /** Under multicore this is the rank's own loader, whichever thread calls. */
  static final ClassLoader LIBRARY = Loaders.class.getClassLoader();

  private static final Set<String> LIBRARY_PACKAGES =
      Set.of(
          "mpi", "mpjbuf", "sysvdev", "sysvdev.engine", "sysvdev.comm", "sysvdev.codec",
          "sysvdev.launch");

  private Loaders() {}

  /** Classes, and the loader that was asked for them. */
  private record Found(ClassLoader loader, Class<?>[] classes) {}

  static boolean isJdk(ClassLoader loader) {
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  static boolean isLibrary(Class<?> type) {
    return LIBRARY_PACKAGES.contains(type.getPackageName());
  }

  static boolean isContextLoaderUsual() {
    return Thread.currentThread().getContextClassLoader() == LIBRARY;
  }

  /** Returns null if the library's loader does not know the name. */
  static Class<?> findInLibrary(String name) {
    try {
      return Class.forName(name, false, LIBRARY);
    } catch (ClassNotFoundException e) {
      return null;
    }
  }

  /** Loads a class without initializing it. */
  static Class<?> find(String name) throws ClassNotFoundException {
    // Only the JDK may define such a class.
    return name.startsWith("java.")
        ? Class.forName(name, false, LIBRARY)
        : findAll(new String[] {name}).classes[0];
  }

  @SuppressWarnings("deprecation") // The stream wants the class, not an instance.
  static Class<?> findProxy(String[] interfaces) throws ClassNotFoundException {
    Found found = findAll(interfaces);
    ClassLoader loader = found.loader;
    for (Class<?> type : found.classes) {
      if (!Modifier.isPublic(type.getModifiers())) {
        loader = type.getClassLoader();
      }
    }
    try {
      return Proxy.getProxyClass(loader, found.classes);
    } catch (IllegalArgumentException e) {
      throw new ClassNotFoundException("proxy of " + String.join(", ", interfaces), e);
    }
  }

  private static Found findAll(String[] names) throws ClassNotFoundException {
    Found found =
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(frames -> askCallers(frames, names));
    if (found == null) {
      found = ask(LIBRARY, names);
    }
    return found != null ? found : load(Thread.currentThread().getContextClassLoader(), names);
  }

  private static Found askCallers(Stream<StackWalker.StackFrame> stack, String[] names) {
    Set<ClassLoader> asked = new HashSet<>();
    for (Iterator<StackWalker.StackFrame> frames = stack.iterator(); frames.hasNext(); ) {
      Class<?> caller = frames.next().getDeclaringClass();
      ClassLoader loader = caller.getClassLoader();
      if (!isJdk(loader) && !isLibrary(caller) && asked.add(loader)) {
        Found found = ask(loader, names);
        if (found != null) {
          return found;
        }
      }
    }
    return null;
  }

  /** Returns null unless the loader knows every name. */
  private static Found ask(ClassLoader loader, String[] names) {
    try {
      return load(loader, names);
    } catch (ClassNotFoundException e) {
      return null;
    }
  }

  private static Found load(ClassLoader loader, String[] names) throws ClassNotFoundException {
    Class<?>[] classes = new Class<?>[names.length];
    for (int i = 0; i < names.length; i++) {
      try {
        classes[i] = Class.forName(names[i], false, loader);
      } catch (ClassNotFoundException e) {
        // Loaders spell the name in different ways.
        throw new ClassNotFoundException(names[i], e);
      }
    }
    return new Found(loader, classes);
  }
}
