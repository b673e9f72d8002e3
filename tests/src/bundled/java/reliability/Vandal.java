package reliability;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import mpi.MPI;
import sysvdev.Segment;

/**
 * Rank 0 keeps filling its own inbox with noise while rank 1 keeps sending to it: {@code Vandal
 * SEED}. Doing it once is not enough, because an idle ring is written before it is read.
 */
public final class Vandal {
  private Vandal() {}

  public static void main(String[] args) throws IOException {
    Random random = new Random(Long.parseLong(MPI.Init(args)[0]));
    Workout.round(0, 20_000);
    MPI.COMM_WORLD.Reduce(new int[1], 0, new int[1], 0, 1, MPI.INT, MPI.SUM, 0);
    byte[] data = new byte[1 << 16];
    while (MPI.COMM_WORLD.Rank() == 1) {
      MPI.COMM_WORLD.Send(data, 0, 1 << random.nextInt(17), MPI.BYTE, 0, 0);
    }
    try (Segment inbox = Segment.attach(ownSegment())) {
      byte[] noise = new byte[(int) inbox.size()];
      while (true) {
        random.nextBytes(noise);
        inbox.write(0, noise, 0, noise.length);
        if (MPI.COMM_WORLD.Iprobe(1, 0) != null) {
          MPI.COMM_WORLD.Recv(data, 0, data.length, MPI.BYTE, 1, 0);
        }
      }
    }
  }

  /** Under sysvrun, the inbox is the only segment that a rank creates. */
  private static int ownSegment() throws IOException {
    String pid = Long.toString(ProcessHandle.current().pid());
    return Files.readAllLines(Path.of("/proc/sysvipc/shm")).stream()
        .map(line -> line.strip().split(" +")).filter(row -> row[4].equals(pid))
        .mapToInt(row -> Integer.parseInt(row[1])).findAny().getAsInt();
  }
}
