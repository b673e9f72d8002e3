import mpi.Intracomm;
import mpi.MPI;

/**
 * Solves A x = b, where A is the Laplacian of a square grid:
 * {@code sysvrun -np 4 ConjugateGradient.java [SIDE [MAX_ITERATIONS]]}.
 *
 * <p>Each rank owns a block of rows of A and the same block of every vector. A dot product takes
 * an Allreduce, and a product with A takes an Allgatherv, which would serve any other matrix too.
 * The program keeps to the calls that MPJ Express has too.
 */
public class ConjugateGradient {
  public static void main(String[] args) {
    String[] arguments = MPI.Init(args);
    int side = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 128;
    int maxIterations = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 1000;
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    int size = world.Size();

    int unknowns = side * side;
    int[] counts = new int[size];
    int[] starts = new int[size];
    for (int i = 0; i < size; i++) {
      counts[i] = unknowns / size + (i < unknowns % size ? 1 : 0);
      starts[i] = i == 0 ? 0 : starts[i - 1] + counts[i - 1];
    }
    int count = counts[rank];
    int first = starts[rank];

    // b is made from a known solution, so that the error can be told at the end.
    double[] whole = new double[unknowns];
    for (int i = 0; i < unknowns; i++) {
      whole[i] = solution(i);
    }
    double[] x = new double[count];
    double[] residual = new double[count];
    multiply(whole, side, first, residual);
    double[] direction = residual.clone();
    double[] product = new double[count];

    double norm = dot(residual, residual);
    double goal = norm * 1e-24;
    int iterations = 0;
    long start = System.nanoTime();
    for (; iterations < maxIterations && norm > goal; iterations++) {
      world.Allgatherv(direction, 0, count, MPI.DOUBLE, whole, 0, counts, starts, MPI.DOUBLE);
      multiply(whole, side, first, product);
      double step = norm / dot(direction, product);
      for (int i = 0; i < count; i++) {
        x[i] += step * direction[i];
        residual[i] -= step * product[i];
      }
      double nextNorm = dot(residual, residual);
      for (int i = 0; i < count; i++) {
        direction[i] = residual[i] + nextNorm / norm * direction[i];
      }
      norm = nextNorm;
    }
    double seconds = (System.nanoTime() - start) / 1e9;

    for (int i = 0; i < count; i++) {
      x[i] -= solution(first + i);
    }
    double error = Math.sqrt(dot(x, x));
    if (rank == 0) {
      System.out.println("error " + error + " after " + iterations + " iterations");
      System.out.println("elapsed " + seconds + " s");
    }
    MPI.Finalize();
  }

  static double solution(int index) {
    return 1 + index % 7;
  }

  /** Computes this rank's block of A v, which begins at row {@code first}. */
  static void multiply(double[] v, int side, int first, double[] block) {
    int column = first % side;
    for (int i = first; i < first + block.length; i++) {
      double left = column > 0 ? v[i - 1] : 0;
      double right = column < side - 1 ? v[i + 1] : 0;
      double up = i >= side ? v[i - side] : 0;
      double down = i + side < v.length ? v[i + side] : 0;
      block[i - first] = 4 * v[i] - left - right - up - down;
      column = column < side - 1 ? column + 1 : 0;
    }
  }

  /** Returns the dot product of two whole vectors, given this rank's blocks of them. */
  static double dot(double[] a, double[] b) {
    double[] share = {0};
    for (int i = 0; i < a.length; i++) {
      share[0] += a[i] * b[i];
    }
    double[] sum = {0};
    MPI.COMM_WORLD.Allreduce(share, 0, sum, 0, 1, MPI.DOUBLE, MPI.SUM);
    return sum[0];
  }
}
