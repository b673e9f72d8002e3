package sysvdev.bench;

import static sysvdev.bench.Contender.BESIDE_ANOTHER_HOST;
import static sysvdev.bench.Contender.DEVICE;
import static sysvdev.bench.Contender.FLOOR;
import static sysvdev.bench.Contender.MPICH;
import static sysvdev.bench.Contender.MPICH_TCP;
import static sysvdev.bench.Contender.MULTICORE;
import static sysvdev.bench.Contender.OPEN_MPI;
import static sysvdev.bench.Contender.OPEN_MPI_TCP;
import static sysvdev.bench.Contender.OVER_MPICH;
import static sysvdev.bench.Contender.OVER_OPEN_MPI;
import static sysvdev.bench.Contender.STOCK;
import static sysvdev.bench.Contender.SYSVDEV;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One table of the report. Its ratio is the first contender's figure over the best of the peers'.
 */
record Suite(
    String name,
    String title,
    Kind kind,
    int ranks,
    List<String> workloads,
    List<Contender> contenders,
    List<Contender> peers) {

  /** Which program takes the workloads, and how. */
  enum Kind {
    TIMED,
    COSTS,
    /** A class and its arguments, which prints the time that it took. */
    EXAMPLE,
    /** The wall time of a job that does nothing. */
    EMPTY
  }

  static final String PING_PONG = "pingpong";
  private static final int KIB = 1 << 10;
  private static final int MIB = 1 << 20;
  private static final List<Contender> C = List.of(OPEN_MPI, MPICH);

  static List<Suite> all() {
    List<Suite> suites = new ArrayList<>();
    List<String> sizes =
        sized(
            PING_PONG, 8, 32, 72, 256, KIB, 3000, 8 * KIB, 24_000, 64 * KIB, 200_000, MIB, 4 * MIB,
            16 * MIB);
    List<Contender> everyone = List.of(SYSVDEV, MULTICORE, DEVICE, OPEN_MPI, MPICH, STOCK, FLOOR);
    suites.add(new Suite(PING_PONG, "Ping-pong, µs one way", Kind.TIMED, 2, sizes, everyone, C));
    List<String> patterns = sized("stream", 8);
    patterns.addAll(sized("any-source odd-offset touched", 8, KIB, 24_000, MIB, 16 * MIB));
    patterns.addAll(sized("column", KIB, 64 * KIB));
    suites.add(beside("patterns", "Other point-to-point patterns, µs", 2, patterns, C));
    List<String> collectives = sized("barrier", 0);
    String names = "allreduce reduce bcast bcast-in-turn allgather alltoall";
    collectives.addAll(sized(names, 8, KIB, 32 * KIB, MIB));
    suites.add(beside("collectives", "Collectives on two ranks, µs", 2, collectives, C));
    for (int ranks : new int[] {4, 8, 32}) {
      List<String> rows = List.of("allreduce/8", "halo/" + KIB);
      suites.add(beside("ranks-" + ranks, ranks + " ranks, µs", ranks, rows, List.of(OPEN_MPI)));
    }
    List<String> objects = List.of("object/8", "rows/" + 64 * KIB, "rows/" + MIB);
    suites.add(beside("objects", "MPI.OBJECT, µs one way", 2, objects, List.of(STOCK)));
    List<Contender> both = List.of(SYSVDEV, STOCK);
    List<String> examples = List.of("Heat 128 40000 heat.png", "ConjugateGradient 96 1000");
    suites.add(
        new Suite(
            "examples",
            "Examples on two ranks, s",
            Kind.EXAMPLE,
            2,
            examples,
            both,
            List.of(STOCK)));
    suites.add(
        new Suite(
            "start",
            "Start to exit, four ranks, s",
            Kind.EMPTY,
            4,
            List.of("empty job"),
            both,
            List.of(STOCK)));
    List<String> costs = sized("match-posted-ns match-unexpected-ns", 10_000, 100_000);
    costs.addAll(sized("send-heap-bytes recv-heap-bytes", 8, KIB));
    suites.add(alone("costs", "Matching and allocation, two ranks", 2, costs));
    suites.add(alone("idle", "Eight blocked ranks, % of a core", 9, sized("idle-percent", 8)));
    suites.add(
        alone("memory", "Shared memory, 64 ranks", 64, sized("alltoall-shared-mib", 64 * KIB)));
    suites.add(versus("tcp-openmpi", "Two hosts, Open MPI over TCP", OVER_OPEN_MPI, OPEN_MPI_TCP));
    suites.add(versus("tcp-mpich", "Two hosts, MPICH over TCP", OVER_MPICH, MPICH_TCP));
    suites.add(versus("cluster-local", "Two ranks of one host", BESIDE_ANOTHER_HOST, SYSVDEV));
    return suites;
  }

  private static Suite beside(
      String name, String title, int ranks, List<String> workloads, List<Contender> peers) {
    List<Contender> contenders = new ArrayList<>(peers);
    contenders.add(0, SYSVDEV);
    return new Suite(name, title, Kind.TIMED, ranks, workloads, contenders, peers);
  }

  private static Suite versus(String name, String title, Contender own, Contender peer) {
    return new Suite(
        name, title + ", µs one way", Kind.TIMED, 2, sized(PING_PONG, 8, MIB),
        List.of(own, peer), List.of(peer));
  }

  private static Suite alone(String name, String title, int ranks, List<String> workloads) {
    return new Suite(name, title, Kind.COSTS, ranks, workloads, List.of(SYSVDEV), List.of());
  }

  private static List<String> sized(String names, int... amounts) {
    List<String> workloads = new ArrayList<>();
    for (String name : names.split(" ")) {
      for (int amount : amounts) {
        workloads.add(name + "/" + amount);
      }
    }
    return workloads;
  }

  /** Keeps the workloads in whose {@code SUITE:WORKLOAD} the pattern is found. */
  Suite only(Pattern wanted) {
    List<String> kept =
        workloads.stream().filter(it -> wanted.matcher(name + ":" + it).find()).toList();
    return new Suite(name, title, kind, ranks, kept, contenders, peers);
  }
}
