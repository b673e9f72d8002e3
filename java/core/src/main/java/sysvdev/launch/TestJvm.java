package sysvdev.launch;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.module.ModuleFinder;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The settings of a test's JVM, as the ranks of {@link Ranks#run} inherit them. */
final class TestJvm {
  private static final Pattern OPTION = Pattern.compile(
      "-X|-ea|-da|-esa|-dsa|-enable|-disable|-javaagent:|-agentlib:|-agentpath:|--enable-preview"
          + "|--illegal-|--sun-misc-|--finalization");

  /** Debuggers, IDEs' agents (as in embedded.rs), and whatever else holds a port or a file. */
  private static final Pattern FOR_ONE_JVM = Pattern.compile(
      "-agentlib:jdwp|-Xrunjdwp|-Xdebug|-Xlog|-XX:(StartFlightRecording|ArchiveClassesAtExit)"
          + "|-(javaagent|agentpath):.*(idea_rt|debugger-agent|captureAgent|intellij|netbeans"
          + "|javaagent-shaded|org\\.eclipse\\.(osgi|jdt)|output=tcpserver)");

  /** Properties that describe one JVM, or its place in a job. */
  private static final Pattern OWN_PROPERTY = Pattern.compile(
      "java\\.(home|class\\.|vm\\.|version|vendor|runtime\\.|specification\\.|security\\.manager)"
          + "|sun\\.(java\\.|boot\\.|jnu\\.|std)|jdk\\.module\\.|std(in|out|err)\\.encoding"
          + "|native\\.encoding|user\\.dir|com\\.sun\\.management\\.jmxremote"
          + "|sysvdev\\.(?!bufferCap|eagerLimit)");

  /** The JVM lists what these hold among its options, and an agent must not start twice. */
  private static final List<String> OPTION_VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  private TestJvm() {}

  /**
   * Returns a {@code java} command like this JVM's, up to the end of its options. They go into
   * {@code file}, since properties may be secret, or too long for a command line.
   */
  static ProcessBuilder copy(Class<?> program, Path file) throws IOException, URISyntaxException {
    List<String> options = options();
    options.addAll(properties());
    options.addAll(List.of("--enable-native-access=ALL-UNNAMED",
        program.desiredAssertionStatus() ? "-ea" : "-da", "-cp", classPath(program)));
    ProcessBuilder builder = new ProcessBuilder(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(), "@" + file);
    builder.environment().keySet().removeAll(OPTION_VARIABLES);
    Charset charset = Charset.forName(System.getProperty("native.encoding"));
    if (charset.equals(StandardCharsets.US_ASCII)) {
      builder.environment().put("LC_ALL", "C.UTF-8");
      charset = StandardCharsets.UTF_8;
    }
    options.replaceAll(TestJvm::quote);
    Files.write(file, String.join("\n", options).getBytes(charset));
    return builder;
  }

  private static List<String> options() {
    List<String> kept = new ArrayList<>();
    for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
      // The ranks have the test's own modules on their class path.
      String[] parts = option.split("=");
      if (parts[0].equals("--add-modules")) {
        for (String module : parts[1].split(",")) {
          if (isInJdk(module)) {
            kept.add("--add-modules=" + module);
          }
        }
      } else if (parts[0].equals("--add-opens") || parts[0].equals("--add-exports")) {
        if (isInJdk(parts[1].split("/")[0])) {
          kept.add(parts[0] + "=" + parts[1] + "=ALL-UNNAMED");
        }
      } else if (OPTION.matcher(option).lookingAt() && !FOR_ONE_JVM.matcher(option).lookingAt()) {
        kept.add(option);
      }
    }
    return kept;
  }

  private static boolean isInJdk(String module) {
    return ModuleFinder.ofSystem().find(module).isPresent();
  }

  /** As they are now: test runners set most of them after the JVM's start. */
  private static List<String> properties() {
    List<String> options = new ArrayList<>();
    for (String name : System.getProperties().stringPropertyNames()) {
      String value = System.getProperty(name);
      boolean fitsAnOption = value != null && !name.contains("=") && !(name + value).contains("\0");
      if (fitsAnOption && !OWN_PROPERTY.matcher(name).lookingAt()) {
        options.add("-D" + name + "=" + value);
      }
    }
    return options;
  }

  /** Test runners put classes on the class path, the module path or a loader of their own. */
  private static String classPath(Class<?> program) throws URISyntaxException {
    Set<String> entries = new LinkedHashSet<>();
    entries.add(System.getProperty("java.class.path", ""));
    entries.add(System.getProperty("jdk.module.path", ""));
    List<URL> places = new ArrayList<>();
    for (ClassLoader it = program.getClassLoader(); it != null; it = it.getParent()) {
      if (it instanceof URLClassLoader loader) {
        places.addAll(List.of(loader.getURLs()));
      }
    }
    // A modular test's classes are patched into the module that they test.
    CodeSource source = program.getProtectionDomain().getCodeSource();
    if (source != null && source.getLocation() != null) {
      places.add(source.getLocation());
    }
    for (URL place : places) {
      if (place.getProtocol().equals("file")) {
        entries.add(Path.of(place.toURI()).toString());
      }
    }
    entries.remove("");
    return String.join(File.pathSeparator, entries);
  }

  /** One word of an argument file of {@code java}. */
  private static String quote(String word) {
    return '"' + word.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n")
        .replace("\r", "\\r") + '"';
  }
}
