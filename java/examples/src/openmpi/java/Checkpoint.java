import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import mpi.Datatype;
import mpi.File;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Heat spreads into a plate from its hot left edge, and the run can go on with any number of ranks:
 * {@code sysvrun --api openmpi -np 4 Checkpoint.java [FILE [STEPS [SIDE]]]}. It starts from FILE if
 * that exists, and stops at step STEPS.
 *
 * <p>The file holds the side and the step, and then the whole plate row by row, so nothing in it
 * depends on the ranks. Each rank owns a band of columns, and its view shows it only those.
 */
public class Checkpoint {
  private static final int HEADER_INTS = 2;
  private static final int STEPS_BETWEEN_SAVES = 1000;

  private final Intracomm world = MPI.COMM_WORLD;
  private final int rank;
  private final int side;
  private final int firstColumn;
  private final int columns;
  private final int left;
  private final int right;

  /** The band has a border of one cell, and its rows lie end to end. */
  private final int width;

  private double[] band;
  private double[] next;
  private int step;

  private Checkpoint(int side) throws MPIException {
    this.side = side;
    rank = world.getRank();
    int workers = Math.min(world.getSize(), side); // any further ranks get no columns
    firstColumn = Math.min(rank, workers) * side / workers;
    columns = Math.min(rank + 1, workers) * side / workers - firstColumn;
    left = rank > 0 && rank < workers ? rank - 1 : MPI.PROC_NULL;
    right = rank + 1 < workers ? rank + 1 : MPI.PROC_NULL;
    width = columns + 2;
    band = new double[(side + 2) * width];
    Arrays.setAll(band, i -> rank == 0 && i % width == 0 ? 1 : 0);
    next = band.clone();
  }

  public static void main(String[] args) throws IOException, MPIException {
    MPI.Init(args);
    Path path = Path.of(args.length > 0 ? args[0] : "plate.checkpoint");
    int steps = args.length > 1 ? Integer.parseInt(args[1]) : 3000;
    Checkpoint plate = new Checkpoint(args.length > 2 ? Integer.parseInt(args[2]) : 200);
    plate.load(path);
    plate.say("starting at step " + plate.step + " on " + plate.world.getSize() + " ranks");
    while (plate.step < steps) {
      plate.advance(Math.min(steps - plate.step, STEPS_BETWEEN_SAVES));
      plate.save(path);
      plate.say("saved step " + plate.step);
    }
    MPI.Finalize();
  }

  private void say(String text) {
    if (rank == 0) {
      System.out.println(text);
    }
  }

  private void advance(int steps) throws MPIException {
    Datatype column = rows(1, width);
    for (int last = step + steps; step < last; step++) {
      world.sendRecv(
          MPI.slice(band, width + 1), 1, column, left, 0,
          MPI.slice(band, width + columns + 1), 1, column, right, 0);
      world.sendRecv(
          MPI.slice(band, width + columns), 1, column, right, 0,
          MPI.slice(band, width), 1, column, left, 0);
      for (int row = 1; row <= side; row++) {
        for (int i = row * width + 1; i <= row * width + columns; i++) {
          next[i] = (band[i - 1] + band[i + 1] + band[i - width] + band[i + width]) / 4;
        }
      }
      double[] old = band;
      band = next;
      next = old;
    }
  }

  /** Writes another file and renames it, so that a crash leaves the last checkpoint whole. */
  private void save(Path path) throws IOException, MPIException {
    Path fresh = Path.of(path + ".new");
    File file = new File(world, fresh.toString(), MPI.MODE_CREATE | MPI.MODE_WRONLY);
    file.setSize(0);
    file.setView(0, MPI.INT, MPI.INT, "external32");
    file.writeAll(new int[] {side, step}, rank == 0 ? HEADER_INTS : 0, MPI.INT);
    viewBand(file);
    file.writeAll(MPI.slice(band, width + 1), 1, rows(columns, width));
    file.close();
    if (rank == 0) {
      Files.move(fresh, path, StandardCopyOption.ATOMIC_MOVE);
    }
    world.barrier();
  }

  private void load(Path path) throws IOException, MPIException {
    File file;
    try {
      file = new File(world, path.toString(), MPI.MODE_RDONLY);
    } catch (MPIException e) {
      if (e.getErrorClass() == MPI.ERR_NO_SUCH_FILE) {
        return;
      }
      throw e;
    }
    int[] header = new int[HEADER_INTS];
    file.setView(0, MPI.INT, MPI.INT, "external32");
    file.readAll(header, HEADER_INTS, MPI.INT);
    if (header[0] != side || file.getSize() != 4 * HEADER_INTS + 8L * side * side) {
      throw new IOException(path + " is no checkpoint of a plate of side " + side);
    }
    step = header[1];
    viewBand(file);
    file.readAll(MPI.slice(band, width + 1), 1, rows(columns, width));
    file.close();
  }

  /** The displacement and the extent count bytes. The filetype is one row, and repeats. */
  private void viewBand(File file) throws MPIException {
    Datatype row =
        Datatype.createResized(Datatype.createContiguous(columns, MPI.DOUBLE), 0, 8 * side);
    row.commit();
    file.setView(4 * HEADER_INTS + 8L * firstColumn, MPI.DOUBLE, row, "external32");
  }

  /** So many cells of every row, in rows that are a stride apart. */
  private Datatype rows(int cells, int stride) throws MPIException {
    Datatype type = Datatype.createVector(side, cells, stride, MPI.DOUBLE);
    type.commit();
    return type;
  }
}
