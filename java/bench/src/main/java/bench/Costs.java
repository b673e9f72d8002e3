package bench;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** Measures how cost grows. Each argument is NAME/AMOUNT; it prints that and a figure. */
public final class Costs {
  private static final int REPEATS = 100_000;
  private static final int MATCHES = 1_500_000;
  private static final int SETTLE_MILLIS = 2000;
  private static final int IDLE_MILLIS = 3000;
  private static final int WARMING_BATCHES = 100;
  private static final int WARM_BATCHES = 21;

  private final Intracomm world = MPI.COMM_WORLD;
  private final int rank = world.Rank();

  private Costs() {}

  /** Takes the measurements that the arguments name; with none it is the empty job. */
  public static void main(String[] args) throws IOException, InterruptedException {
    for (String argument : MPI.Init(args)) {
      String[] parts = argument.split("/");
      double figure = new Costs().measure(parts[0], Integer.parseInt(parts[1]));
      if (MPI.COMM_WORLD.Rank() == 0) {
        System.out.printf(Locale.ROOT, "%s %.4f%n", argument, figure);
      }
    }
    MPI.Finalize();
  }

  private double measure(String name, int amount) throws IOException, InterruptedException {
    return switch (name) {
      case "first-over-warm" -> firstOverWarm(amount);
      case "match-posted-ns" -> matching(amount, true);
      case "match-unexpected-ns" -> matching(amount, false);
      case "send-heap-bytes" -> allocation(amount, true);
      case "recv-heap-bytes" -> allocation(amount, false);
      case "number-heap-bytes" -> ValueWorkloads.heapBytes(world, "allreduce-number", REPEATS);
      case "idle-percent" -> idlePercent();
      case "alltoall-shared-mib" -> sharedMebibytes(amount);
      default -> throw new IllegalArgumentException("there is no measurement " + name);
    };
  }

  /** How many times longer a job's first steps take than as many warm ones. It must run first. */
  private double firstOverWarm(int steps) {
    world.Barrier();
    double first = solverNanos(steps);
    double[] later = new double[WARMING_BATCHES + WARM_BATCHES];
    Arrays.setAll(later, batch -> solverNanos(steps));
    Arrays.sort(later, WARMING_BATCHES, later.length);
    return first / later[WARMING_BATCHES + WARM_BATCHES / 2];
  }

  /** A step is that of an iterative solver: an exchange of edges, and a sum. */
  private double solverNanos(int steps) {
    double[] edge = new double[100];
    double[] ghost = new double[edge.length];
    double[] residual = new double[1];
    long start = System.nanoTime();
    for (int i = 0; i < steps; i++) {
      Request incoming = world.Irecv(ghost, 0, ghost.length, MPI.DOUBLE, 1 - rank, 0);
      world.Isend(edge, 0, edge.length, MPI.DOUBLE, 1 - rank, 0).Wait();
      incoming.Wait();
      world.Allreduce(ghost, 0, residual, 0, 1, MPI.DOUBLE, MPI.SUM);
    }
    return System.nanoTime() - start;
  }

  /** Nanoseconds per message, with this many of distinct tags pending and matched at random. */
  private double matching(int pending, boolean posted) {
    List<Integer> shuffled = new ArrayList<>();
    for (int tag = 0; tag < pending; tag++) {
      shuffled.add(tag);
    }
    Collections.shuffle(shuffled, new Random(1));
    int[] tags = shuffled.stream().mapToInt(Integer::intValue).toArray();
    double[] times = new double[MATCHES / pending];
    for (int round = 0; round < times.length; round++) {
      long start = System.nanoTime();
      matchAll(tags, posted);
      times[round] = (double) (System.nanoTime() - start) / pending;
    }
    Arrays.sort(times);
    return times[times.length / 2];
  }

  private void matchAll(int[] tags, boolean posted) {
    int[] values = new int[tags.length];
    Request[] requests = new Request[rank == 0 && posted ? tags.length : 0];
    for (int i = 0; i < requests.length; i++) {
      requests[i] = world.Irecv(values, i, 1, MPI.INT, 1, tags[i]);
    }
    world.Barrier();
    for (int tag = 0; rank == 1 && tag < tags.length; tag++) {
      values[0] = tag;
      world.Send(values, 0, 1, MPI.INT, 0, tag);
    }
    world.Barrier();
    Request.Waitall(requests);
    for (int i = 0; rank == 0 && i < tags.length; i++) {
      if (!posted) {
        world.Recv(values, i, 1, MPI.INT, 1, tags[i]);
      }
      if (values[i] != tags[i]) {
        throw new AssertionError("tag " + tags[i] + " got message " + values[i]);
      }
    }
  }

  /** Bytes of Java heap per call on rank 0, from the first call on. */
  private double allocation(int bytes, boolean sends) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    double[] data = new double[bytes / 8];
    long before = threads.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < REPEATS; i++) {
      if (sends == (rank == 0)) {
        world.Send(data, 0, data.length, MPI.DOUBLE, 1 - rank, 0);
      } else {
        world.Recv(data, 0, data.length, MPI.DOUBLE, 1 - rank, 0);
      }
    }
    return (double) (threads.getCurrentThreadAllocatedBytes() - before) / REPEATS;
  }

  /** The share of one core that all ranks but the first use while they wait for it. */
  private double idlePercent() throws InterruptedException {
    OperatingSystemMXBean system =
        (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long before = 0;
    for (int millis : new int[] {SETTLE_MILLIS, IDLE_MILLIS}) {
      before = system.getProcessCpuTime();
      Thread.sleep(rank == 0 ? millis : 0);
      world.Barrier();
    }
    return total(rank == 0 ? 0 : (system.getProcessCpuTime() - before) / 1e4 / IDLE_MILLIS);
  }

  /** The System V memory that the job has touched, after Alltoalls of blocks up to this long. */
  private double sharedMebibytes(int mostBytes) throws IOException {
    byte[] out = new byte[mostBytes * world.Size()];
    byte[] in = new byte[out.length];
    for (int bytes = 8; bytes <= mostBytes; bytes *= 2) {
      for (int repeat = 0; repeat < 8; repeat++) {
        world.Alltoall(out, 0, bytes, MPI.BYTE, in, 0, bytes, MPI.BYTE);
      }
    }
    world.Barrier();
    List<String> table = Files.readAllLines(Path.of("/proc/sysvipc/shm"));
    List<String> columns = List.of(table.get(0).strip().split(" +"));
    long resident = 0;
    for (String row : table) {
      String[] cells = row.strip().split(" +");
      if (cells[columns.indexOf("cpid")].equals(Long.toString(ProcessHandle.current().pid()))) {
        resident += Long.parseLong(cells[columns.indexOf("rss")]);
      }
    }
    return total(resident / (double) (1 << 20));
  }

  private double total(double own) {
    double[] total = new double[1];
    world.Allreduce(new double[] {own}, 0, total, 0, 1, MPI.DOUBLE, MPI.SUM);
    return total[0];
  }
}
