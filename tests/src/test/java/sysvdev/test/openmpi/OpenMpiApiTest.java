package sysvdev.test.openmpi;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import sysvdev.test.Installation;

/** The jar and its tests against the signatures of Open MPI 4.1 and 5.0. */
class OpenMpiApiTest {
  private static final Pattern CALL = Pattern.compile("Methodref .*// +(\\S+)\\.(\\S+):(\\(.*\\))");

  private final ClassLoader loader;

  /** Each has a class, a kind, a name, a descriptor and flags. */
  private final List<String[]> members;

  OpenMpiApiTest() throws IOException {
    URL programs = Path.of(Installation.OPEN_MPI_PROGRAMS).toUri().toURL();
    loader = new URLClassLoader(
        new URL[] {Installation.OPEN_MPI_JAR.toUri().toURL(), programs},
        ClassLoader.getPlatformClassLoader());
    try (InputStream table = getClass().getResourceAsStream("/openmpi-api.tsv")) {
      members = new String(table.readAllBytes(), StandardCharsets.UTF_8).lines().skip(1)
          .map(line -> line.split("\t", -1)).toList();
    }
  }

  @Test
  void everySignatureIsThere() throws Exception {
    List<String> wrong = new ArrayList<>();
    for (String[] member : members) {
      Class<?> type = loader.loadClass(member[0]);
      String found = switch (member[1]) {
        case "class", "interface" -> supertypesHold(type, member[3]) ? flagsOf(type) : null;
        case "field" -> flagsOf(type.getField(member[2]), member[3], member[4].contains("="));
        default -> flagsOf(find(type, member[2], member[3]));
      };
      if (!member[4].equals(found)) {
        wrong.add(String.join(" ", member) + " is " + found);
      }
    }
    assertEquals(List.of(), wrong);
  }

  private boolean supertypesHold(Class<?> type, String clauses) throws ClassNotFoundException {
    for (String word : clauses.split("[ ,]")) {
      if (word.contains(".") && !loader.loadClass(word).isAssignableFrom(type)) {
        return false;
      }
    }
    return Modifier.isPublic(type.getModifiers());
  }

  private static String flagsOf(Class<?> type) {
    int shown = type.isInterface() ? 0 : Modifier.FINAL | Modifier.ABSTRACT;
    return Modifier.toString(type.getModifiers() & shown);
  }

  private static String flagsOf(Field field, String descriptor, boolean withValue)
      throws IllegalAccessException {
    return field.getType().descriptorString().equals(descriptor)
        ? Modifier.toString(field.getModifiers() & Modifier.STATIC)
            + (withValue ? " =" + field.get(null) : "")
        : null;
  }

  private static String flagsOf(Executable member) {
    if (member == null || (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0) {
      return null;
    }
    int shown = Modifier.PROTECTED | Modifier.ABSTRACT | Modifier.STATIC;
    // Only javac's bridge to Object.clone declares this, and no compiler reads a bridge.
    String thrown = Stream.of(member.getExceptionTypes())
        .anyMatch(it -> it != CloneNotSupportedException.class) ? " throws" : "";
    return (Modifier.toString(member.getModifiers() & shown) + thrown).strip();
  }

  /** Resolves a member as the JVM does, by its name and its whole descriptor. */
  private static Executable find(Class<?> type, String name, String descriptor) {
    for (Constructor<?> it : name.isEmpty() ? type.getConstructors() : new Constructor<?>[0]) {
      if (descriptorOf(void.class, it).equals(descriptor)) {
        return it;
      }
    }
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Method it : owner.getDeclaredMethods()) {
        if (it.getName().equals(name) && descriptorOf(it.getReturnType(), it).equals(descriptor)) {
          return it;
        }
      }
    }
    return null;
  }

  private static String descriptorOf(Class<?> result, Executable member) {
    return MethodType.methodType(result, member.getParameterTypes()).descriptorString();
  }

  @Test
  void someProgramCallsEveryPublicMethod() throws Exception {
    Set<String> called = new HashSet<>();
    Matcher call = CALL.matcher(disassembledPrograms());
    while (call.find()) {
      Class<?> owner = call.group(1).matches("(open)?mpi/.*")
          ? loader.loadClass(call.group(1).replace('/', '.'))
          : null;
      for (; owner != null; owner = owner.getSuperclass()) {
        called.add(owner.getName() + "." + call.group(2) + call.group(3));
      }
    }
    // The library calls the methods that programs override.
    assertEquals(List.of(), members.stream()
        .filter(it -> it[1].equals("method") && !it[4].contains("abstract"))
        .filter(it -> !it[0].equals("mpi.UserFunction"))
        .map(it -> it[0] + "." + it[2] + it[3].substring(0, it[3].indexOf(')') + 1))
        .filter(it -> !called.contains(it)).distinct().toList());
  }

  private static String disassembledPrograms() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(Installation.OPEN_MPI_PROGRAMS))) {
      Stream<String> classes = files.map(Path::toString).filter(it -> it.endsWith(".class"));
      StringWriter text = new StringWriter();
      PrintWriter out = new PrintWriter(text);
      ToolProvider.findFirst("javap").orElseThrow()
          .run(out, out, Stream.concat(Stream.of("-v"), classes).toArray(String[]::new));
      return text.toString();
    }
  }
}
