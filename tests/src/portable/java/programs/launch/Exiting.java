package programs.launch;

import java.util.function.IntConsumer;

/** Each rank ends in another way, and none cuts short the thread that outlives rank 0's main. */
public final class Exiting {
  private Exiting() {}

  public static void main(String[] args) {
    int rank = Integer.parseInt(args[0]);
    if (rank == 0) {
      new Thread(Exiting::outliveMain).start();
      return;
    }
    try {
      exit(rank);
    } finally {
      System.out.println("exit came back on rank " + rank);
    }
  }

  /** It has instructions of every irregular length, and constants that take two slots. */
  private static void exit(int rank) {
    int wide = rank;
    wide += 1000;
    long large = switch (wide) {
      case 1, 70_000 -> 1L << 40;
      default -> (long) (wide * 0.5e10);
    };
    switch (large > 0 ? rank : 0) {
      case 1 -> System.exit(0);
      case 2 -> Runtime.getRuntime().exit(0);
      case 3 -> Runtime.getRuntime().halt(0);
      case 4 -> ((IntConsumer) System::exit).accept(0);
      default -> ((IntConsumer) Runtime.getRuntime()::exit).accept(0);
    }
  }

  private static void outliveMain() {
    try {
      Thread.sleep(1000);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    System.out.println("outlived main");
  }
}
