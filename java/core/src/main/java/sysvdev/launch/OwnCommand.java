package sysvdev.launch;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import sysvdev.engine.HostedJob;
import sysvdev.engine.MessagingException;

/** The program that the {@code java} command has started in this JVM. */
final class OwnCommand {
  private OwnCommand() {}

  /** Returns it with its arguments, as the words of a {@link Program}. */
  static String[] words(String[] initArguments) {
    String command = System.getProperty("sun.java.command", "");
    String classPath = System.getProperty("java.class.path", "");
    boolean isJar = (command + " ").startsWith(classPath + " ") && new File(classPath).isFile();
    String program = isJar ? classPath : command.split(" ", 2)[0];
    // A rank's classes are copies of those that the system's loader finds.
    if (program.isEmpty() || program.startsWith("jdk.compiler/")
        || OwnCommand.class.getClassLoader() != ClassLoader.getSystemClassLoader()) {
      throw new MessagingException("on this system -Dsysvdev.np needs a compiled program, with"
          + " sysvdev on java's class path; use `java -jar sysvdev.jar -np 4 Main`");
    }
    String module = System.getProperty("jdk.module.main");
    List<String> words = new ArrayList<>();
    words.add(isJar ? new File(program).getAbsolutePath()
        : module == null ? program : mainClass(module, program));
    List<String> typed = List.of(HostedJob.arguments(command.substring(program.length())));
    words.addAll(expanded(typed, Arrays.asList(initArguments)));
    return words.toArray(new String[0]);
  }

  /** On Windows {@code java} replaces a bare pattern by its files, which only main is told of. */
  private static List<String> expanded(List<String> typed, List<String> given) {
    List<String> plain = new ArrayList<>(typed);
    boolean hasPattern = plain.removeIf(word -> word.contains("*") || word.contains("?"));
    return hasPattern && given.size() >= typed.size() && given.containsAll(plain) ? given : typed;
  }

  private static String mainClass(String module, String program) {
    return program.contains("/") ? program.substring(module.length() + 1)
        : ModuleLayer.boot().findModule(module).flatMap(it -> it.getDescriptor().mainClass())
            .orElseThrow();
  }
}
