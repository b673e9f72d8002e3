package programs.cluster;

import static programs.cluster.Hosts.check;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.User_function;

/** The collectives that work host by host, on teams in blocks, dealt round and reversed. */
public final class Tiers {
  private static final Op JOIN = new Op(new User_function() {
    @Override
    public void Call(Object in, int inAt, Object inOut, int inOutAt, int count, Datatype type) {
      Object[] later = (Object[]) inOut;
      later[inOutAt] = ((Object[]) in)[inAt] + "," + later[inOutAt];
    }
  }, false);

  private Tiers() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    for (int key : new int[] {rank, rank % 2, -rank}) {
      Intracomm team = world.Split(0, key);
      for (int root = 0; root < team.Size(); root++) {
        for (int length : new int[] {0, 1, 20_001}) {
          matchesTheModel(team, root, length);
        }
        keepsRankOrder(team, root);
      }
      barrierWaitsForTheLast(team);
      sumsHaveTheSameBits(team);
    }
    crossesOncePerHost(world, Integer.parseInt(args[3]));
    disagreementIsReported(world);
    System.out.println("tiers passed on rank " + rank);
    MPI.Finalize();
  }

  private static void matchesTheModel(Intracomm team, int root, int length) {
    int size = team.Size();
    int[] own = IntStream.range(0, length).map(it -> it * (team.Rank() + 1)).toArray();
    int[] sums = IntStream.range(0, length).map(it -> it * size * (size + 1) / 2).toArray();
    int[] result = new int[length];
    team.Reduce(own, 0, result, 0, length, MPI.INT, MPI.SUM, root);
    check(Arrays.equals(result, team.Rank() == root ? sums : new int[length]), "Reduce");
    team.Bcast(result, 0, length, MPI.INT, root);
    check(Arrays.equals(result, sums), "Bcast");
    team.Allreduce(own, 0, own, 0, length, MPI.INT, MPI.SUM);
    check(Arrays.equals(own, sums), "Allreduce");
  }

  private static void keepsRankOrder(Intracomm team, int root) {
    String all = IntStream.range(0, team.Size()).mapToObj(Integer::toString)
        .collect(Collectors.joining(","));
    Object[] own = {Integer.toString(team.Rank())};
    Object[] result = {"untouched"};
    team.Reduce(own, 0, result, 0, 1, MPI.OBJECT, JOIN, root);
    check(result[0].equals(team.Rank() == root ? all : "untouched"), "Reduce gave " + result[0]);
    team.Allreduce(own, 0, result, 0, 1, MPI.OBJECT, JOIN);
    check(result[0].equals(all), "Allreduce gave " + result[0]);
  }

  /** The test hosts share one clock. */
  private static void barrierWaitsForTheLast(Intracomm team) throws InterruptedException {
    for (int late = 0; late < team.Size(); late++) {
      Thread.sleep(team.Rank() == late ? 20 : 0);
      long[] entered = {System.nanoTime()};
      team.Barrier();
      long left = System.nanoTime();
      team.Bcast(entered, 0, 1, MPI.LONG, late);
      check(left >= entered[0], "left the barrier before member " + late + " came");
    }
  }

  private static void sumsHaveTheSameBits(Intracomm team) {
    double[] own = new Random(team.Rank()).doubles(10_000, -1e9, 1e9).toArray();
    double[] everywhere = new double[own.length];
    team.Allreduce(own, 0, everywhere, 0, own.length, MPI.DOUBLE, MPI.SUM);
    for (int root = 0; root < team.Size(); root++) {
      double[] atRoot = new double[own.length];
      team.Reduce(own, 0, atRoot, 0, own.length, MPI.DOUBLE, MPI.SUM, root);
      team.Bcast(atRoot, 0, own.length, MPI.DOUBLE, root);
      check(Arrays.equals(everywhere, atRoot), "bits of the sum at root " + root);
    }
  }

  /** Rank 0 counts the bytes through its host's only network device. */
  private static void crossesOncePerHost(Intracomm world, int hosts) throws IOException {
    byte[] data = new byte[4 << 20];
    world.Barrier();
    long before = networkBytes();
    world.Bcast(data, 0, data.length, MPI.BYTE, 0);
    world.Reduce(data, 0, new byte[data.length], 0, data.length, MPI.BYTE, MPI.BOR, 0);
    world.Barrier();
    long copies = Math.round((networkBytes() - before) / (double) data.length);
    check(world.Rank() != 0 || copies == 2 * (hosts - 1), copies + " copies crossed");
  }

  private static long networkBytes() throws IOException {
    Path counters = Path.of("/sys/class/net/eth0/statistics");
    return Long.parseLong(Files.readString(counters.resolve("rx_bytes")).strip())
        + Long.parseLong(Files.readString(counters.resolve("tx_bytes")).strip());
  }

  private static void disagreementIsReported(Intracomm world) {
    boolean isLast = world.Rank() == world.Size() - 1;
    Intracomm counts = world.Split(0, 0);
    fails(() -> counts.Allreduce(new int[2], 0, new int[2], 0, isLast ? 2 : 1, MPI.INT, MPI.SUM));
    // Nobody takes itself for the root, so no message shows the mistake.
    Intracomm roots = world.Split(0, 0);
    fails(() -> roots.Bcast(new int[1], 0, 1, MPI.INT, isLast ? 0 : world.Size() - 1));
  }

  private static void fails(Runnable call) {
    try {
      call.run();
    } catch (MPIException e) {
      check(e.getMessage().contains("the same collective calls"), e.getMessage());
      return;
    }
    throw new AssertionError("a disagreement went unnoticed");
  }
}
