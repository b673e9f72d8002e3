package bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A rank that sleeps on a pipe between orders. Rank 0 prints "answer" and a number for each.
 *
 * <ul>
 *   <li>{@code prepare NAME/AMOUNT} takes one step on fresh data, and answers with a checksum.
 *   <li>{@code time STEPS} repeats that step, and answers with the seconds.
 * </ul>
 */
abstract class Orders {
  private Runnable step;

  abstract Workload create(String name, int amount);

  abstract double sum(double own);

  abstract void barrier();

  /** The first touch of a page can take microseconds, which would all fall on the first rows. */
  private static void touchHeap() {
    byte[][] latest = new byte[16][];
    for (long i = 0; i < 3 * Runtime.getRuntime().totalMemory() / 4096; i++) {
      latest[(int) (i % latest.length)] = new byte[4096];
    }
  }

  /** The folder has a pipe for each rank. */
  final void obey(String folder, int rank, int size) throws IOException {
    if (size == 2) {
      touchHeap();
    }
    try (BufferedReader orders = Files.newBufferedReader(Path.of(folder, Integer.toString(rank)))) {
      for (String order = orders.readLine(); order != null; order = orders.readLine()) {
        String[] words = order.replace('/', ' ').split(" ");
        int amount = Integer.parseInt(words[words.length - 1]);
        double answer = words[0].equals("prepare") ? prepare(words[1], amount, rank) : time(amount);
        if (rank == 0) {
          System.out.println("answer " + answer);
        }
      }
    }
  }

  private double prepare(String name, int amount, int rank) {
    Workload workload = create(name, amount);
    step = workload.step();
    step.run();
    return sum(workload.checksum().getAsDouble() * (1 + rank));
  }

  private double time(int steps) {
    // Ranks may fall asleep in the first barrier while others wake, and so leave it unevenly.
    barrier();
    barrier();
    long start = System.nanoTime();
    for (int i = 0; i < steps; i++) {
      step.run();
    }
    barrier();
    return (System.nanoTime() - start) / 1e9;
  }
}
