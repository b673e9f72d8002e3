import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import javax.imageio.ImageIO;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Heat spreads into a square plate from its hot top edge:
 * {@code sysvrun -np 4 Heat.java [SIDE [STEPS [PICTURE.png]]]}.
 *
 * <p>Each rank owns a band of rows, and keeps a copy of the row above and the row below it, its
 * halo. Rows lie end to end in one array, so a row is sent by giving its offset. The program
 * keeps to the calls that MPJ Express has too.
 */
public class Heat {
  public static void main(String[] args) throws IOException {
    String[] arguments = MPI.Init(args);
    int side = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 256;
    int steps = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 10_000;
    File picture = new File(arguments.length > 2 ? arguments[2] : "heat.png");
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    int size = world.Size();

    int width = side + 2; // with a cold cell at each end
    int workers = Math.min(size, side); // any further ranks get no rows
    int[] counts = new int[size];
    int[] starts = new int[size];
    for (int r = 0; r < workers; r++) {
      starts[r] = r * side / workers * width;
      counts[r] = (r + 1) * side / workers * width - starts[r];
    }
    int rows = counts[rank] / width;
    double[] band = new double[(rows + 2) * width];
    if (rank == 0) {
      Arrays.fill(band, 0, width, 1.0);
    }
    double[] next = band.clone();

    world.Barrier();
    long start = System.nanoTime();
    for (int step = 0; step < steps && rank < workers; step++) {
      // Even ranks trade downwards first and odd ranks upwards, so all pairs trade at once.
      for (int turn = 0; turn < 2; turn++) {
        boolean down = (rank + turn) % 2 == 0;
        if (down && rank + 1 < workers) {
          trade(band, rows, rows + 1, width, rank + 1);
        } else if (!down && rank > 0) {
          trade(band, 1, 0, width, rank - 1);
        }
      }
      relax(band, next, rows, width);
      double[] old = band;
      band = next;
      next = old;
    }
    double[] plate = new double[rank == 0 ? side * width : 0];
    world.Gatherv(band, width, counts[rank], MPI.DOUBLE, plate, 0, counts, starts, MPI.DOUBLE, 0);
    double seconds = (System.nanoTime() - start) / 1e9;

    if (rank == 0) {
      System.out.println("mean temperature " + Arrays.stream(plate).sum() / side / side);
      System.out.println("elapsed " + seconds + " s");
      ImageIO.write(paint(plate, side, width), "png", picture);
      System.out.println("wrote " + picture);
    }
    MPI.Finalize();
  }

  /** Sends an edge row to a neighbour, and receives the neighbour's into a halo row. */
  static void trade(double[] band, int edge, int halo, int width, int neighbour) {
    MPI.COMM_WORLD.Sendrecv(
        band, edge * width, width, MPI.DOUBLE, neighbour, 0,
        band, halo * width, width, MPI.DOUBLE, neighbour, 0);
  }

  /** Gives each cell the mean of its four neighbours. */
  static void relax(double[] band, double[] next, int rows, int width) {
    for (int row = 1; row <= rows; row++) {
      for (int i = row * width + 1; i < (row + 1) * width - 1; i++) {
        next[i] = (band[i - width] + band[i + width] + band[i - 1] + band[i + 1]) / 4;
      }
    }
  }

  /** Cold is blue and hot is red. */
  static BufferedImage paint(double[] plate, int side, int width) {
    BufferedImage image = new BufferedImage(side, side, BufferedImage.TYPE_INT_RGB);
    for (int y = 0; y < side; y++) {
      for (int x = 0; x < side; x++) {
        float heat = (float) plate[y * width + 1 + x];
        image.setRGB(x, y, Color.HSBtoRGB((1 - heat) * 2 / 3, 1, 1));
      }
    }
    return image;
  }
}
