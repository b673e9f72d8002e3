package programs.sysv;

import java.nio.file.Files;
import java.nio.file.Path;
import sysvdev.Segment;
import sysvdev.SysV;
import sysvdev.SysVException;

/** Creates a segment of each size given, then prints the limits and the library's mapping. */
public final class CreateSegments {
  private CreateSegments() {}

  public static void main(String[] args) throws Exception {
    for (String size : args) {
      try {
        Segment.createTransient(Long.parseLong(size));
      } catch (SysVException e) {
        System.out.println("limit " + e.isLimit() + ": " + e.getMessage());
      }
    }
    System.out.println(SysV.shmctlInfo());
    Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("libsysvdev")).limit(1).forEach(System.out::println);
  }
}
