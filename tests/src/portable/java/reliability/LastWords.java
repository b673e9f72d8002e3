package reliability;

import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;
import xdev.XDevException;

/**
 * Rank 1 sleeps until rank 0 is dead, and then reads what it sent: {@code LastWords FILE}. Once the
 * file exists, rank 0 begins a large message, which a stopped rank 1 keeps it from finishing.
 */
public final class LastWords {
  public static final int MESSAGES = 5000;
  private static final int LARGE_LONGS = 1 << 20;

  private LastWords() {}

  public static void main(String[] args) throws Exception {
    Path signal = Path.of(MPI.Init(args)[0]);
    long[] pid = {ProcessHandle.current().pid()};
    MPI.COMM_WORLD.Bcast(pid, 0, 1, MPI.LONG, 0);
    MPI.COMM_WORLD.Barrier();
    if (MPI.COMM_WORLD.Rank() == 0) {
      for (int i = 0; i < MESSAGES; i++) {
        MPI.COMM_WORLD.Send(Payload.of(i, 1 + i % 40), 0, 1 + i % 40, MPI.LONG, 1, 0);
      }
      System.out.println("sent");
      while (!Files.exists(signal)) {
        Thread.sleep(5);
      }
      MPI.COMM_WORLD.Isend(Payload.of(0, LARGE_LONGS), 0, LARGE_LONGS, MPI.LONG, 1, 0);
      System.out.println("begun");
      Thread.currentThread().join();
    }
    while (ProcessHandle.of(pid[0]).isPresent()) {
      Thread.sleep(5);
    }
    long[] data = new long[40];
    for (int i = 0; i < MESSAGES; i++) {
      MPI.COMM_WORLD.Recv(data, 0, 40, MPI.LONG, 0, 0);
      Payload.verify(data, 0, 1 + i % 40, i);
    }
    System.out.println("received " + MESSAGES);
    try {
      MPI.COMM_WORLD.Recv(new long[LARGE_LONGS], 0, LARGE_LONGS, MPI.LONG, 0, 0);
      System.out.println(Payload.WRONG_DATA + ": half a message was delivered");
    } catch (XDevException e) {
      System.out.println("then " + e.getMessage());
    }
  }
}
