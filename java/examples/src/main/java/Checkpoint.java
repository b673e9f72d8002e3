import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Ink spreads round a ring of cells, in a job that can be stopped at any time and go on with
 * another number of ranks: {@code sysvrun -np 4 Checkpoint.java [LAST_STEP [FILE]]}.
 *
 * <p>The file holds the step and then all cells in order, so it does not tell how they were shared
 * out. Each rank reads and writes its own part. On several hosts, all must see the file.
 */
public class Checkpoint {
  static final int CELLS = 1024;
  static final int STEPS_PER_SAVE = 10_000;

  final Intracomm world = MPI.COMM_WORLD;
  final int rank = world.Rank();
  final int first = rank * CELLS / world.Size();
  final int count = (rank + 1) * CELLS / world.Size() - first;
  final long place = Long.BYTES + (long) Double.BYTES * first;

  /** This rank's cells are 1 to count. Those at the ends are copies of the neighbours'. */
  final double[] cells = new double[count + 2];

  long step;

  public static void main(String[] args) throws IOException {
    String[] arguments = MPI.Init(args);
    long lastStep = arguments.length > 0 ? Long.parseLong(arguments[0]) : 100_000;
    new Checkpoint().run(lastStep, Path.of(arguments.length > 1 ? arguments[1] : "ring.bin"));
    MPI.Finalize();
  }

  void run(long lastStep, Path file) throws IOException {
    // One rank decides, so that all start in the same way.
    if (world.Bcast(rank == 0 && Files.exists(file), 0)) {
      load(file);
    } else if (rank == 0) {
      cells[1] = 1;
    }
    long firstStep = step;
    while (step < lastStep) {
      spread();
      if (++step % STEPS_PER_SAVE == 0 || step == lastStep) {
        save(file);
      }
    }
    if (rank == 0) {
      System.out.println("from step " + firstStep + " to " + step + ": cell 0 holds " + cells[1]);
    }
  }

  void spread() {
    int left = Math.floorMod(rank - 1, world.Size());
    int right = (rank + 1) % world.Size();
    cells[0] = world.Sendrecv(cells[count], right, 0, left, 0);
    cells[count + 1] = world.Sendrecv(cells[1], left, 1, right, 1);
    double before = cells[0];
    for (int i = 1; i <= count; i++) {
      double own = cells[i];
      cells[i] = (before + own + cells[i + 1]) / 3;
      before = own;
    }
  }

  /** The new file replaces the old one only when it is whole, so a crash loses neither. */
  void save(Path file) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    ByteBuffer part = ByteBuffer.allocate(Double.BYTES * count);
    part.asDoubleBuffer().put(cells, 1, count);
    try (FileChannel channel = FileChannel.open(draft, CREATE, WRITE)) {
      if (rank == 0) {
        write(channel, ByteBuffer.allocate(Long.BYTES).putLong(0, step), 0);
      }
      write(channel, part, place);
      channel.force(true);
    }
    world.Barrier();
    if (rank == 0) {
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
    // Until then no rank may open the next draft.
    world.Barrier();
  }

  void load(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      step = read(channel, Long.BYTES, 0).getLong();
      read(channel, Double.BYTES * count, place).asDoubleBuffer().get(cells, 1, count);
    }
  }

  static void write(FileChannel channel, ByteBuffer bytes, long position) throws IOException {
    while (bytes.hasRemaining()) {
      channel.write(bytes, position + bytes.position());
    }
  }

  static ByteBuffer read(FileChannel channel, int length, long position) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    while (bytes.hasRemaining()) {
      if (channel.read(bytes, position + bytes.position()) < 0) {
        throw new EOFException("the checkpoint is too short; delete it to start afresh");
      }
    }
    return bytes.flip();
  }
}
