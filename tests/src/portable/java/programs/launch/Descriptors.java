package programs.launch;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.nio.charset.StandardCharsets;

/** Writes to descriptor 1 past {@code System.out}, in the way that the argument names. */
public final class Descriptors {
  public static final int LINES = 10_000;

  private Descriptors() {}

  public static void main(String[] args) throws Exception {
    FileOutputStream raw = new FileOutputStream(FileDescriptor.out);
    switch (args[3]) {
      case "mixed" -> {
        for (int line = 0; line < LINES; line += 2) {
          System.out.println(line);
          raw.write((line + 1 + "\n").getBytes(StandardCharsets.UTF_8));
        }
        new ProcessBuilder("echo", "child").inheritIO().start().waitFor();
        System.out.print("last words");
        new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor();
      }
      case "large" -> {
        // 1031 is F_SETPIPE_SZ. Pipes are this large where pages have 64 KiB.
        String grow = "fcntl(STDOUT, 1031, 1 << 20) or die $!";
        if (new ProcessBuilder("perl", "-e", grow).inheritIO().start().waitFor() != 0) {
          throw new IllegalStateException("cannot grow the pipe");
        }
        for (int line = 0; line < LINES; line++) {
          System.out.println(line + "x".repeat(60));
        }
        new FileOutputStream(args[4]).close();
      }
      default -> {
        new ProcessBuilder("yes").inheritIO().start();
        System.err.println("done");
      }
    }
  }
}
