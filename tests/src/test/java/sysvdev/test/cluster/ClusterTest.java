package sysvdev.test.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import programs.cluster.Endings;
import programs.cluster.Hosts;
import programs.cluster.Tiers;
import programs.cluster.Traffic;
import sysvdev.test.Command;
import sysvdev.test.Installation;
import sysvdev.test.Job;
import sysvdev.test.Result;

/** The quick checks of cluster jobs, with the MPI on the PATH. */
class ClusterTest {
  static void placesRanksInBlocks(Mpi mpi) {
    Job job = Job.of(Hosts.class).ranks(3).args(":", "--mca", "", "a \"b\" $HOME");
    Result result = mpi.machines(job, "\uFEFFhost2 # first", "", " host1 ", "host2").run();
    String rest = " with " + Runtime.getRuntime().availableProcessors()
        + " CPUs [:, --mca, , a \"b\" $HOME]";
    // A rank attaches its host's board and the inboxes there.
    assertEquals(List.of("rank 0 on host2 attaches 3" + rest, "rank 1 on host2 attaches 3" + rest,
        "rank 2 on host1 attaches 2" + rest),
        result.assertSuccess().lines().stream().sorted().toList());
  }

  @Test
  void machinesFilePlacesRanksInBlocks() {
    placesRanksInBlocks(Mpi.DEFAULT);
  }

  @Test
  void messagesCrossHosts() {
    Mpi.DEFAULT.machines(Job.of(Traffic.class).ranks(3), "host1", "host2").run().assertSuccess()
        .assertOut("traffic passed on rank 0", "traffic passed on rank 2");
  }

  @Test
  void collectivesCrossOncePerHost() {
    Mpi.DEFAULT.machines(Job.of(Tiers.class).ranks(4).args(2), "host1", "host2").run()
        .assertSuccess().assertOut("tiers passed on rank 0", "tiers passed on rank 3");
  }

  @Test
  void failureNamesTheRankAndItsHost() {
    Mpi.DEFAULT.machines(Job.of(Endings.class).args("is killed"), "host1", "host2").run()
        .assertFailure().assertErr("sysvrun: rank 1 on host2 was killed by signal 9");
  }

  @Test
  void missingShimIsExplained() {
    withoutShim("host1\nhost2\n").run().assertStatus(2)
        .assertErr("needs the MPI shim", Installation.LIB.resolve("shim/build.sh").toString());
  }

  @Test
  void badLineIsNamed() {
    withoutShim("host1\n-x\n").run().assertStatus(2).assertErr("machines: line 2");
  }

  @Test
  void thisHostAloneNeedsNoMpi() {
    withoutShim("localhost:2\n").run().assertSuccess().assertOut("rank 1 on ");
  }

  private static Command withoutShim(String machines) {
    return Mpi.onHosts(2, Installation.SYSVRUN, "-np", 2, "-machinesfile", "machines",
        "--shim", "unbuilt.so", "-cp", Installation.PROGRAMS, Hosts.class.getName())
        .directory(Mpi.folderWith(machines));
  }
}
