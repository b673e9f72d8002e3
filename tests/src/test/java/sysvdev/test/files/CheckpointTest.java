package sysvdev.test.files;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sysvdev.test.Installation;
import sysvdev.test.Job;

/** The example that restarts on another number of ranks. */
class CheckpointTest {
  private static final int SIDE = 11;
  private static final int STEPS = 70;

  @Test
  void restartMatchesAnUninterruptedRun(@TempDir Path folder) throws IOException {
    Path whole = folder.resolve("whole");
    Path resumed = folder.resolve("resumed");
    run(whole, 1, 0, STEPS);
    run(resumed, 3, 0, 30);
    run(resumed, 2, 30, STEPS);
    assertArrayEquals(Files.readAllBytes(whole), Files.readAllBytes(resumed));
    assertArrayEquals(model(), Files.readAllBytes(whole));
  }

  private static void run(Path file, int ranks, int from, int to) {
    Job.ofOpenMpi("Checkpoint")
        .classPath(Installation.ROOT.resolve("java/examples/build/classes/java/openmpi"))
        .ranks(ranks).args(file, to, SIDE).run().assertSuccess()
        .assertOut("starting at step " + from + " on", "saved step " + to);
  }

  private static byte[] model() {
    double[][] plate = new double[SIDE + 2][SIDE + 2];
    for (int step = 0; step < STEPS; step++) {
      double[][] next = new double[SIDE + 2][SIDE + 2];
      for (int y = 1; y <= SIDE; y++) {
        plate[y][0] = 1;
        for (int x = 1; x <= SIDE; x++) {
          next[y][x] = (plate[y][x - 1] + plate[y][x + 1] + plate[y - 1][x] + plate[y + 1][x]) / 4;
        }
      }
      plate = next;
    }
    ByteBuffer file = ByteBuffer.allocate(8 + 8 * SIDE * SIDE).putInt(SIDE).putInt(STEPS);
    for (int cell = 0; cell < SIDE * SIDE; cell++) {
      file.putDouble(plate[1 + cell / SIDE][1 + cell % SIDE]);
    }
    return file.array();
  }
}
