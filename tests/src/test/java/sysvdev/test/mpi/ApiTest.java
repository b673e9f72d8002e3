package sysvdev.test.mpi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import mpjbuf.Buffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sysvdev.test.Front;
import sysvdev.test.Installation;

/** The bundled package's signatures against those of the real MPJ Express jar. */
class ApiTest {
  private static final List<String> USER_CLASSES = Stream.of(
      "CartParms", "Cartcomm", "Comm", "Datatype", "Errhandler", "GraphParms", "Graphcomm", "Group",
      "Intercomm", "Intracomm", "MPI", "MPIException", "Op", "Prequest", "Request", "ShiftParms",
      "Status", "User_function").map(name -> "mpi." + name).toList();

  /** A member that mentions any other type of MPJ Express's exposes its insides. */
  private static final Set<String> BUFFER_CLASSES = Set.of("mpjbuf.Buffer", "mpjbuf.RawBuffer");

  /** Sizes of a device's own headers, which MPJ Express too sets anew in each Init. */
  private static final Set<String> SET_BY_INIT =
      Set.of("BSEND_OVERHEAD", "SEND_OVERHEAD", "RECV_OVERHEAD");

  /** The keys are all 0 in MPJ Express, so that each attribute overwrites the one before. */
  private static final Set<String> CORRECTED = Set.of("TAG_UB", "HOST", "IO");

  @Test
  void everyUserClassHasTheRealSignatures() throws Exception {
    List<String> missing = new ArrayList<>();
    try (URLClassLoader real = realJar()) {
      for (String name : USER_CLASSES) {
        Set<String> wanted = signatures(real.loadClass(name));
        assertFalse(wanted.isEmpty());
        wanted.removeAll(signatures(Class.forName(name)));
        wanted.forEach(signature -> missing.add(name + ": " + signature));
      }
    }
    assertEquals("", String.join("\n", missing));
  }

  /** Another public type could clash with one that a program imports beside {@code mpi.*}. */
  @Test
  void noTypeIsPublicBeyondTheRealOnes() throws Exception {
    List<String> found = new ArrayList<>();
    try (JarFile jar = new JarFile(Installation.BUNDLED_JAR.toFile())) {
      for (JarEntry entry : jar.stream().toList()) {
        String name = entry.getName().replace(".class", "").replace('/', '.');
        if (name.matches("mpi\\.\\w+") && Modifier.isPublic(Class.forName(name).getModifiers())) {
          found.add(name);
        }
      }
    }
    assertEquals(new TreeSet<>(USER_CLASSES), new TreeSet<>(found));
  }

  /** Java tells overloads apart by their number of arguments before all else. */
  @Test
  void noAdditionCompetesWithRealCall() throws Exception {
    List<String> rivals = new ArrayList<>();
    try (URLClassLoader real = realJar()) {
      for (String name : USER_CLASSES) {
        List<Method> old = List.of(real.loadClass(name).getMethods());
        for (Method method : Class.forName(name).getMethods()) {
          if (old.stream().noneMatch(it -> describe(it).equals(describe(method)))
              && old.stream().anyMatch(it -> it.getName().equals(method.getName())
                  && it.getParameterCount() == method.getParameterCount())) {
            rivals.add(method.getName());
          }
        }
      }
    }
    // These take a byte[], as in mpiJava.
    assertEquals(Set.of("Buffer_attach", "Pack", "Unpack"), Set.copyOf(rivals));
  }

  @Test
  void everyBufferExceptionIsAsTheRealOne() throws Exception {
    try (URLClassLoader real = realJar();
        JarFile jar = new JarFile(Installation.MPJ_JAR.toFile())) {
      List<String> names = jar.stream().map(JarEntry::getName)
          .filter(name -> name.matches("mpjbuf/\\w+Exception.class"))
          .map(name -> name.replace(".class", "").replace('/', '.')).toList();
      assertEquals(8, names.size());
      for (String name : names) {
        Class<?> wanted = real.loadClass(name);
        Class<?> bundled = Class.forName(name, false, Buffer.class.getClassLoader());
        assertEquals(wanted.getSuperclass().getName(), bundled.getSuperclass().getName());
        assertEquals(signatures(wanted), signatures(bundled));
      }
    }
  }

  @Test
  void librariesFindTheClassThatMarksMpjExpress() throws Exception {
    assertEquals(Buffer.class.getProtectionDomain(),
        Class.forName("mpjdev.Comm").getProtectionDomain());
  }

  @Test
  void constantsHaveTheRealValues() throws Exception {
    Map<String, Object> expected = new TreeMap<>();
    Map<String, Object> actual = new TreeMap<>();
    try (URLClassLoader real = realJar()) {
      for (String name : USER_CLASSES) {
        for (Field field : real.loadClass(name).getFields()) {
          if (Modifier.isStatic(field.getModifiers()) && field.getType().isPrimitive()
              && !SET_BY_INIT.contains(field.getName()) && !CORRECTED.contains(field.getName())) {
            String key = name + "." + field.getName();
            expected.put(key, field.get(null));
            actual.put(key, Class.forName(name).getField(field.getName()).get(null));
          }
        }
      }
    }
    assertEquals(-2, expected.get("mpi.MPI.ANY_SOURCE"));
    assertEquals(expected, actual);
  }

  @Test
  void strayImportsAndUncaughtExceptionsCompile(@TempDir Path folder) throws IOException {
    Path source = Files.writeString(folder.resolve("Stray.java"), """
        import mpi.*;
        import mpi.Status; // mpjdev has one too
        import mpi.Comm; // likewise
        import mpjbuf.*;
        import mpjbuf.IllegalArgumentException;
        import mpjdev.*;

        class Stray {
          Buffer buffer;
          Comm comm;
          mpjdev.Comm unused;
          BufferException failure = new IllegalArgumentException("checked");

          void unchecked(String[] args) {
            MPI.Init(args);
            Status status = MPI.COMM_WORLD.Probe(0, 0);
            Datatype type = MPI.INT;
            Op op = MPI.SUM;
            throw new MPIException("unchecked");
          }
        }
        """);
    for (Path jar : List.of(Installation.MPJ_JAR, Installation.BUNDLED_JAR)) {
      tool("javac", List.of("-cp", jar.toString(), source.toString()));
      assertTrue(Files.deleteIfExists(folder.resolve("Stray.class")));
    }
  }

  /** Reads the constant pools of the rank programs, which is where their calls are listed. */
  @Test
  void everyPublicMethodIsCalledByTests() throws Exception {
    List<String> arguments = new ArrayList<>(List.of("-v", "-p"));
    for (String entry : Installation.PROGRAMS.split(File.pathSeparator)) {
      if (Files.isDirectory(Path.of(entry))) {
        try (Stream<Path> files = Files.walk(Path.of(entry))) {
          files.map(Path::toString).filter(name -> name.endsWith(".class")).forEach(arguments::add);
        }
      }
    }
    Set<String> uncalled = new TreeSet<>();
    for (String name : USER_CLASSES) {
      // A public method of a class that is not public shows as a bridge in its subclass.
      Arrays.stream(Class.forName(name).getDeclaredMethods())
          .filter(method -> Modifier.isPublic(method.getModifiers()))
          .filter(method -> !Modifier.isAbstract(method.getModifiers()))
          .forEach(method -> uncalled.add(method.toString()));
    }
    assertTrue(uncalled.size() > 120, uncalled::toString);
    Matcher call = Pattern.compile("= Methodref .*// mpi/(\\w+)\\.(\\w+):(\\S+)")
        .matcher(tool("javap", arguments));
    while (call.find()) {
      MethodType type = MethodType.fromMethodDescriptorString(call.group(3), null);
      uncalled.remove(Class.forName("mpi." + call.group(1))
          .getMethod(call.group(2), type.parameterArray()).toString());
    }
    assertEquals("", String.join("\n", uncalled));
  }

  private static URLClassLoader realJar() throws IOException {
    List<URL> jars = new ArrayList<>();
    for (String jar : Installation.classPath(Front.MPJ_EXPRESS, "").split(File.pathSeparator)) {
      if (!jar.equals(Installation.XDEV_JAR.toString())) {
        jars.add(Path.of(jar).toUri().toURL());
      }
    }
    return new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  /** All that a class file or a source file can rely on, inherited members included. */
  private static Set<String> signatures(Class<?> type) {
    Set<String> found = new TreeSet<>();
    found.add(Modifier.isFinal(type.getModifiers()) ? "final" : "extensible");
    for (Class<?> parent = type; parent != null; parent = parent.getSuperclass()) {
      if (isForUsers(parent)) {
        found.add("is a " + parent.getName());
      }
    }
    for (Field field : type.getFields()) {
      if (isForUsers(field.getType())) {
        found.add(prefix(field) + field.getType().getTypeName() + " " + field.getName());
      }
    }
    for (Method method : type.getMethods()) {
      if (isForUsers(method.getReturnType()) && takesUserTypes(method)) {
        found.add(prefix(method) + method.getReturnType().getTypeName() + " " + describe(method));
      }
    }
    Arrays.stream(type.getConstructors()).filter(ApiTest::takesUserTypes)
        .forEach(constructor -> found.add("new " + describe(constructor)));
    return found;
  }

  private static String prefix(Member member) {
    return Modifier.isStatic(member.getModifiers()) ? "static " : "";
  }

  private static String describe(Executable executable) {
    return executable.getName()
        + Arrays.stream(executable.getParameterTypes()).map(Class::getTypeName).toList();
  }

  private static boolean takesUserTypes(Executable executable) {
    return Arrays.stream(executable.getParameterTypes()).allMatch(ApiTest::isForUsers);
  }

  private static boolean isForUsers(Class<?> type) {
    String name = type.getName();
    return type.isArray() ? isForUsers(type.getComponentType()) : type.isPrimitive()
        || name.startsWith("java.") || USER_CLASSES.contains(name) || BUFFER_CLASSES.contains(name);
  }

  private static String tool(String name, List<String> arguments) {
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output, true);
    int status =
        ToolProvider.findFirst(name).get().run(writer, writer, arguments.toArray(String[]::new));
    assertEquals(0, status, output::toString);
    return output.toString();
  }
}
