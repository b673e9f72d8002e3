package sysvdev.test.mpi;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.mpi.ObjectStreams;
import programs.mpi.Receiver;
import sysvdev.test.Front;
import sysvdev.test.Job;

/** MPI.OBJECT against the JDK's object streams. */
class ObjectStreamsTest {
  private static final List<String> VERSIONS = List.of(
      """
      class Evolving implements java.io.Serializable {
        static final long serialVersionUID = 1;
        record Dropped() implements java.io.Serializable {}
        int kept = 1;
        Object dropped = new Dropped();
        public String toString() { return kept + " " + dropped; }
      }""", """
      class Base implements java.io.Serializable {
        String base = "sent";
        private void readObjectNoData() { base = "absent"; }
      }
      class Evolving extends Base {
        static final long serialVersionUID = 1;
        int kept = 2;
        long added = 3;
        private void writeObject(java.io.ObjectOutputStream out) throws java.io.IOException {
          out.defaultWriteObject();
          out.writeUTF("more");
        }
        public String toString() { return kept + " " + added + " " + base; }
      }""",
      "record Evolving(int kept) implements java.io.Serializable { Evolving() { this(4); } }",
      "class Evolving implements java.io.Serializable { static final long serialVersionUID = 2; }",
      """
      class Evolving implements java.io.Serializable {
        static final long serialVersionUID = 1;
        double kept;
      }""", """
      record Evolving(String added, int kept, long more) implements java.io.Serializable {
        Evolving() { this("new", 5, 6); }
      }""",
      "record Evolving(long kept) implements java.io.Serializable { Evolving() { this(7); } }");

  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MULTICORE"})
  void objectsAndTheirLoadersAreTheSame(Front front) {
    job("loaders").on(front).run().assertSuccess().assertOut("compared 678");
  }

  @Test
  void filtersAreAskedTheSame() {
    job("filters").run().assertSuccess().assertOut("compared 1474");
  }

  @Test
  void rejectedClassIsNotInitialized() {
    job("late-filter").run().assertSuccess().assertOut("compared 1");
  }

  @Test
  void classesEvolveTheSame(@TempDir Path root) throws IOException {
    List<Object> arguments = new ArrayList<>(List.of("versions"));
    for (String version : VERSIONS) {
      Path folder = root.resolve("v" + arguments.size());
      Path receiver = Files.createDirectories(folder.resolve("programs/mpi"));
      try (InputStream file = Receiver.class.getResourceAsStream("Receiver.class")) {
        Files.copy(file, receiver.resolve("Receiver.class"));
      }
      Path source = Files.writeString(folder.resolve("Evolving.java"), version);
      assertEquals(0, ToolProvider.findFirst("javac").get()
          .run(System.out, System.err, "-proc:none", source.toString()));
      arguments.add(folder);
    }
    job(arguments.toArray()).run().assertSuccess().assertOut(
        "0 to 1: 1 0 absent", "1 to 0: 2 null", "0 to 2: Evolving[kept=1]",
        "give every rank the same class files", "compared 49",
        "2 to 5: Evolving[added=null, kept=4, more=0]", "5 to 2: Evolving[kept=5]");
  }

  private static Job job(Object... arguments) {
    return Job.of(ObjectStreams.class).ranks(1).args(arguments);
  }
}
