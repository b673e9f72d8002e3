package programs.mpi;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputFilter;
import java.io.ObjectInputFilter.Status;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import mpi.MPI;
import mpi.MPIException;

/**
 * Passes objects through the JDK's streams and through a message, and demands the same outcome.
 * The arguments are "loaders", "filters", "late-filter", or "versions" and folders of classes.
 */
public final class ObjectStreams {
  private static final ClassLoader OWN = ObjectStreams.class.getClassLoader();
  private static final List<String> QUESTIONS = new ArrayList<>();
  private static ObjectInputFilter filter;
  private static boolean initialized;
  private static int compared;

  private static final class Unwanted implements Serializable {
    private static final long serialVersionUID = 1;

    static {
      initialized = true;
    }
  }

  /** Has its own copies of this package's classes, as a plug-in's loader does. */
  private static final class Isolated extends ClassLoader {
    Isolated() {
      super(OWN);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null || !name.startsWith("programs.mpi.")) {
        return loaded != null ? loaded : super.loadClass(name, resolve);
      }
      try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
        byte[] bytes = file.readAllBytes();
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }

  private ObjectStreams() {}

  public static void main(String[] args) throws Exception {
    List<String> words = List.of(MPI.Init(args));
    switch (words.get(0)) {
      case "loaders" -> loaders();
      case "filters" -> filters();
      case "late-filter" -> rejectedClassIsNotInitialized();
      default -> versions(words.subList(1, words.size()));
    }
    MPI.Finalize();
    System.out.println("compared " + compared);
  }

  private static void loaders() throws Exception {
    ClassLoader plugin = new Isolated();
    for (Object[] message : messages()) {
      compare(message, OWN);
    }
    // A pool's thread may have any context loader. Under multicore it has the system's.
    ClassLoader[] contexts = {OWN, plugin, ClassLoader.getSystemClassLoader(), null};
    for (ClassLoader context : contexts) {
      Thread.currentThread().setContextClassLoader(context);
      for (Object[] message : specimens(plugin)) {
        compare(message, plugin);
        compare(message, OWN);
      }
      for (Object[] message : specimens(OWN)) {
        compare(message, context == plugin ? plugin : OWN);
        compare(message, OWN);
      }
    }
  }

  private static void filters() throws Exception {
    ObjectInputFilter.Config.setSerialFilterFactory((current, next) -> ObjectStreams::record);
    List<ObjectInputFilter> filters = new ArrayList<>();
    for (String pattern : List.of("*", "maxdepth=1", "maxdepth=3", "maxrefs=6", "maxarray=2",
        "maxbytes=150", "!java.lang.Number", "!programs.mpi.Specimens$Hidden", "java.base/*;!*")) {
      filters.add(ObjectInputFilter.Config.createFilter(pattern));
    }
    filters.add(info -> null);
    filters.add(info -> {
      throw new IllegalStateException("a faulty filter");
    });
    for (ObjectInputFilter each : filters) {
      filter = each;
      for (Object[] message : messages()) {
        compare(message, OWN);
      }
    }
  }

  private static Status record(ObjectInputFilter.FilterInfo info) {
    QUESTIONS.add(info.serialClass() + " length " + info.arrayLength() + " depth " + info.depth()
        + " references " + info.references() + " bytes " + info.streamBytes());
    return filter.checkInput(info);
  }

  /** The filter is the receiver's alone: the message is written before it is set. */
  private static void rejectedClassIsNotInitialized() throws Exception {
    Object unwanted = create(new Isolated(), Unwanted.class.getName());
    send(new Object[] {unwanted});
    ObjectInputFilter.Config.setSerialFilter(
        ObjectInputFilter.Config.createFilter("!" + Unwanted.class.getName()));
    same(true, new Receiver().apply(null, 1).toString().contains("serial filter refused"), "Recv");
    compare(new Object[] {unwanted}, OWN);
    same(false, initialized, "the initializer ran");
  }

  /** Each folder holds a version of class Evolving, and a copy of Receiver. */
  private static void versions(List<String> folders) throws Exception {
    List<ClassLoader> versions = new ArrayList<>();
    for (String folder : folders) {
      versions.add(new URLClassLoader(new URL[] {Path.of(folder).toUri().toURL()}, new Hiding()));
    }
    for (ClassLoader sender : versions) {
      for (ClassLoader receiver : versions) {
        Object outcome = compare(new Object[] {create(sender, "Evolving")}, receiver);
        System.out.println(versions.indexOf(sender) + " to " + versions.indexOf(receiver) + ": "
            + (outcome instanceof Object[] objects ? objects[0] : outcome));
      }
    }
  }

  /** Leaves Receiver to its child. */
  private static final class Hiding extends ClassLoader {
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (name.equals(Receiver.class.getName())) {
        throw new ClassNotFoundException(name);
      }
      return OWN.loadClass(name);
    }
  }

  private static List<Object[]> messages() throws Exception {
    List<Object[]> messages = specimens(OWN);
    Random random = new Random(1);
    for (int i = 0; i < 100; i++) {
      messages.add(Specimens.plain(random, new ArrayList<>(), 0));
    }
    return messages;
  }

  private static List<Object[]> specimens(ClassLoader loader) throws Exception {
    Supplier<List<Object[]>> specimens = create(loader, Specimens.class.getName());
    return specimens.get();
  }

  /** Returns what the message gave to code of the loader. */
  private static Object compare(Object[] message, ClassLoader loader) throws Exception {
    String what = "message " + compared++;
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(stream)) {
      for (Object object : message) {
        out.writeObject(object);
      }
    } catch (IOException expected) {
      Object actual = send(message);
      same(describe(expected), describe(actual), what);
      return actual;
    }
    BiFunction<byte[], Integer, Object> receiver = create(loader, Receiver.class.getName());
    QUESTIONS.clear();
    Object expected = receiver.apply(stream.toByteArray(), message.length);
    List<String> expectedQuestions = List.copyOf(QUESTIONS);
    QUESTIONS.clear();
    same(null, send(message), what);
    Object actual = receiver.apply(null, message.length);
    same(expectedQuestions, QUESTIONS, what);
    same(describe(expected), describe(actual), what);
    return actual;
  }

  private static MPIException send(Object[] message) {
    try {
      MPI.COMM_WORLD.Isend(message, 0, message.length, MPI.OBJECT, MPI.COMM_WORLD.Rank(), 0);
      return null;
    } catch (MPIException e) {
      return e;
    }
  }

  /** Objects are told apart by their values, their sharing, and their classes' loaders. */
  private static String describe(Object outcome) throws IOException {
    if (outcome instanceof Throwable failure) {
      while (failure instanceof RuntimeException && failure.getCause() != null) {
        failure = failure.getCause();
      }
      return failure.getClass().getName();
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes) {
      @Override
      protected void annotateClass(Class<?> type) throws IOException {
        writeUTF(String.valueOf(type.getClassLoader()));
      }

      @Override
      protected void annotateProxyClass(Class<?> type) throws IOException {
        annotateClass(type);
      }
    }) {
      out.writeObject(outcome);
      if (outcome instanceof Object[] objects && objects[0] instanceof Double number) {
        out.writeLong(Double.doubleToRawLongBits(number));
      } else if (outcome instanceof Object[] objects && objects[0] instanceof Float number) {
        out.writeInt(Float.floatToRawIntBits(number));
      }
    }
    return bytes.toString(StandardCharsets.ISO_8859_1);
  }

  @SuppressWarnings("unchecked")
  private static <T> T create(ClassLoader loader, String name) throws Exception {
    var constructor = loader.loadClass(name).getDeclaredConstructor();
    constructor.setAccessible(true);
    return (T) constructor.newInstance();
  }

  private static void same(Object expected, Object actual, String what) {
    if (!String.valueOf(expected).equals(String.valueOf(actual))) {
      throw new AssertionError(what + ": expected\n" + expected + "\nbut got\n" + actual);
    }
  }
}
