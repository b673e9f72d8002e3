package programs.launch;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Writes in the way that the argument names. It needs no MPI. */
public final class Talker {
  public static final int LINES = 200;

  private Talker() {}

  public static void main(String[] args) throws Exception {
    String rank = args[0];
    while (args[3].equals("endless")) {
      System.out.println("y");
    }
    for (int line = 0; line < LINES; line++) {
      System.out.print(rank);
      System.out.flush();
      System.out.println(rank.repeat(line * line));
    }
    System.out.println();
    String input = new BufferedReader(new InputStreamReader(System.in)).readLine();
    Thread child = new Thread(() -> new Exception("read " + input).printStackTrace());
    child.start();
    child.join();
    System.out.print("unfinished");
  }
}
