package sysvdev.bench;

import static sysvdev.bench.Contender.BESIDE_ANOTHER_HOST;
import static sysvdev.bench.Contender.DEVICE;
import static sysvdev.bench.Contender.DIRECT;
import static sysvdev.bench.Contender.FLAT;
import static sysvdev.bench.Contender.FLOOR;
import static sysvdev.bench.Contender.KRYO;
import static sysvdev.bench.Contender.MPICH;
import static sysvdev.bench.Contender.MPICH_TCP;
import static sysvdev.bench.Contender.MULTICORE;
import static sysvdev.bench.Contender.OPEN_MPI;
import static sysvdev.bench.Contender.OPEN_MPI_API;
import static sysvdev.bench.Contender.OPEN_MPI_API_DIRECT;
import static sysvdev.bench.Contender.OPEN_MPI_TCP;
import static sysvdev.bench.Contender.OVER_MPICH;
import static sysvdev.bench.Contender.OVER_OPEN_MPI;
import static sysvdev.bench.Contender.PROCESSES;
import static sysvdev.bench.Contender.SHARED;
import static sysvdev.bench.Contender.STOCK;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import sysvdev.bench.Suite.Kind;

/** What is measured. A row is NAME/BYTES, or for objects NAME/ITEMS. */
final class Suites {
  private static final int SHORT = 48;
  private static final int MIDDLE = 5600;
  private static final int LONG = 720_000;
  private static final List<Contender> NONE = List.of();
  private static final List<Contender> OURS = List.of(PROCESSES);
  private static final List<Contender> C = List.of(OPEN_MPI, MPICH);

  private final List<Suite> suites = new ArrayList<>();
  private final double scale;

  private Suites(double scale) {
    this.scale = scale;
    addTwoRanks();
    addManyRanks(8);
    addManyRanks(32);
    addFronts();
    addWindows();
    addDevice();
    addObjects();
    addMatrices();
    addValues();
    addHosts();
    addWholeJobs();
  }

  static List<Suite> chosen(Options options) {
    return new Suites(options.scale()).suites.stream()
        .map(suite -> suite.only(options.only()))
        .filter(suite -> !suite.rows().isEmpty())
        .toList();
  }

  private void addTwoRanks() {
    List<Contender> ours = List.of(PROCESSES, MULTICORE, DIRECT);
    List<String> pointToPoint =
        join(
            pingpongs(),
            usual("sendrecv replace halo persistent ssend probe poll indexed column"),
            // A step of these moves 64 messages.
            scaled("stream waitany", SHORT, MIDDLE, LONG / 8),
            rows("iprobe", 0));
    turns("point-to-point", "Point-to-point on two ranks", 2, pointToPoint, ours, C, NONE);
    List<String> collectives =
        join(
            rows("barrier split", 0),
            usual("bcast reduce allreduce userop maxloc inplace scan reducescatter"),
            usual("scattergatherv allgatherv alltoallv"));
    turns("collectives", "Collectives on two ranks", 2, collectives, ours, C, NONE);
  }

  /** MPICH is left out, since it spins even where ranks outnumber cores. */
  private void addManyRanks(int ranks) {
    List<String> rows =
        join(
            rows("barrier split", 0),
            scaled("halo scan allgather alltoall", SHORT, MIDDLE),
            usual("bcast allreduce"));
    turns("ranks-" + ranks, ranks + " ranks", ranks, rows, OURS, List.of(OPEN_MPI), NONE);
  }

  private void addWindows() {
    String names = "putfence putfence-buffer fetchflush fetchflush-buffer";
    turns(
        "windows", "One-sided calls on two ranks", 2,
        join(rows(names, 8), scaled(names, MIDDLE, LONG)),
        List.of(OPEN_MPI_API_DIRECT), List.of(OPEN_MPI), NONE);
    turns(
        "shared-memory", "A loop over a view of shared memory", 2, scaled("view", MIDDLE, LONG),
        List.of(SHARED), List.of(DIRECT), NONE);
  }

  private void addFronts() {
    List<String> blocking = join(rows("barrier", 0), usual("pingpong sendrecv column allreduce"));
    turns(
        "fronts", "Open MPI's API beside MPJ's, on arrays", 2, blocking,
        List.of(OPEN_MPI_API), OURS, NONE);
    turns(
        "fronts-direct", "The same on direct buffers", 2, usual("pingpong halo poll allreduce"),
        List.of(OPEN_MPI_API_DIRECT), List.of(DIRECT), NONE);
    turns(
        "files", "A strided collective write on two ranks", 2, usual("writecyclic writesquare"),
        List.of(OPEN_MPI_API, OPEN_MPI_API_DIRECT), List.of(OPEN_MPI), NONE);
    turns(
        "mpi3-collectives", "Collectives of MPI-3 on two ranks", 2,
        join(rows("ibarrier", 0), usual("iallreduce neighbours ineighbours")),
        List.of(OPEN_MPI_API_DIRECT), List.of(OPEN_MPI), NONE);
  }

  /** Only calls that MPJ Express gets right. Open MPI's checksum shows that it does. */
  private void addDevice() {
    List<String> rows =
        join(
            rows("barrier iprobe split", 0),
            usual("pingpong sendrecv replace halo persistent ssend probe poll indexed"),
            scaled("stream waitany", SHORT, MIDDLE, LONG / 8),
            usual("bcast allreduce userop maxloc inplace scan"),
            usual("scattergatherv allgatherv alltoallv"));
    turns(
        "mpj-home", "Under MPJ Express, two ranks", 2, rows,
        List.of(DEVICE), List.of(STOCK), List.of(OPEN_MPI));
  }

  private void addObjects() {
    int[] items = IntStream.of(1, 40, 2000).map(it -> (int) Math.ceil(it * scale)).toArray();
    List<String> rows = rows("strings map records rows", items);
    turns("objects", "Ping-pong of MPI.OBJECT", 2, rows, OURS, List.of(KRYO), NONE);
  }

  /** A row is matrix-CALL-ROWS/BYTES, with the bytes of one row of the matrix. */
  private void addMatrices() {
    List<String> rows =
        join(
            scaled("matrix-pingpong-8 matrix-pingpong-88 matrix-pingpong-704", 1024, 8192),
            scaled("matrix-bcast-704 matrix-allgather-704 matrix-allreduce-704", 1024),
            scaled("matrix-row-704 matrix-column-704", 5600));
    turns("matrices", "Matrices on two ranks", 2, rows, OURS, List.of(FLAT), NONE);
  }

  private void addValues() {
    List<String> rows =
        join(
            rows("allreduce-number scan-number bcast-number pingpong-number", Double.BYTES),
            scaled("pingpong-record bcast-record alltoall-list", MIDDLE, LONG));
    turns("values", "Values on two ranks", 2, rows, OURS, List.of(FLAT), NONE);
    cost("value-costs", "Allocation of an Allreduce", 2, rows("number-heap-bytes", Double.BYTES));
  }

  private void addHosts() {
    List<String> rows =
        join(rows("barrier", 0), usual("pingpong bcast allreduce scan allgather alltoall"));
    turns(
        "tcp-openmpi", "Two hosts, Open MPI over TCP", 2, rows,
        List.of(OVER_OPEN_MPI), List.of(OPEN_MPI_TCP), NONE);
    turns(
        "tcp-mpich", "Two hosts, MPICH over TCP", 2, rows,
        List.of(OVER_MPICH), List.of(MPICH_TCP), NONE);
    turns(
        "one-host", "Two ranks of one host, in a job of two hosts", 2, usual("pingpong"),
        List.of(BESIDE_ANOTHER_HOST), C, NONE);
  }

  private void addWholeJobs() {
    List<String> examples = List.of("Heat 128 40000 heat.png", "ConjugateGradient 96 1000");
    besideStock("examples", "Examples on two ranks, s", Kind.EXAMPLE, 2, examples);
    besideStock("start", "Start to exit, four ranks, s", Kind.EMPTY, 4, List.of("empty job"));
    suites.add(
        new Suite(
            "first-steps", "A job's first steps over as many warm ones", Kind.COLD, 2,
            rows("first-over-warm", 10_000), List.of(PROCESSES, MULTICORE), NONE, NONE));
    List<String> costs =
        join(
            rows("match-posted-ns match-unexpected-ns", 10_000, 100_000),
            rows("send-heap-bytes recv-heap-bytes", 8, 1024));
    cost("costs", "Matching and allocation, two ranks", 2, costs);
    cost("idle", "Eight blocked ranks, % of a core", 9, rows("idle-percent", 8));
    cost("memory", "Shared memory, 64 ranks", 64, rows("alltoall-shared-mib", 65_536));
    suites.add(
        new Suite(
            "floor", "One cache line's trip plus one memcpy, µs", Kind.COSTS, 2, pingpongs(),
            List.of(FLOOR), NONE, NONE));
  }

  private void turns(
      String name, String title, int ranks, List<String> rows,
      List<Contender> ours, List<Contender> peers, List<Contender> references) {
    suites.add(new Suite(name, title + ", µs", Kind.TURNS, ranks, rows, ours, peers, references));
  }

  private void besideStock(String name, String title, Kind kind, int ranks, List<String> rows) {
    suites.add(new Suite(name, title, kind, ranks, rows, OURS, List.of(STOCK), NONE));
  }

  private void cost(String name, String title, int ranks, List<String> rows) {
    suites.add(new Suite(name, title, Kind.COSTS, ranks, rows, OURS, NONE, NONE));
  }

  private List<String> pingpongs() {
    return scaled("pingpong", 16, SHORT, 208, MIDDLE, 40_000, LONG, 6_000_000);
  }

  private List<String> usual(String names) {
    return scaled(names, SHORT, MIDDLE, LONG);
  }

  /** Rounds up to whole pairs of doubles, which maxloc needs. */
  private List<String> scaled(String names, int... bytes) {
    IntStream lengths = IntStream.of(bytes).map(it -> 16 * (int) Math.ceil(it * scale / 16));
    return rows(names, lengths.toArray());
  }

  private static List<String> rows(String names, int... amounts) {
    return Stream.of(names.split(" "))
        .flatMap(name -> Arrays.stream(amounts).distinct().mapToObj(it -> name + "/" + it))
        .toList();
  }

  @SafeVarargs
  private static List<String> join(List<String>... parts) {
    List<String> rows = new ArrayList<>();
    for (List<String> part : parts) {
      rows.addAll(part);
    }
    return rows;
  }
}
