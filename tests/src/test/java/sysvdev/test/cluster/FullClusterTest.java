package sysvdev.test.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import conformance.Conformance;
import conformance.LifeCycle;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import programs.cluster.CutOff;
import programs.cluster.Endings;
import programs.cluster.Endurance;
import programs.cluster.Hosts;
import programs.cluster.Labels;
import programs.cluster.Signals;
import programs.cluster.Tiers;
import programs.cluster.Traffic;
import programs.launch.Unfinalized;
import sysvdev.test.Command;
import sysvdev.test.Front;
import sysvdev.test.Installation;
import sysvdev.test.Job;
import sysvdev.test.Result;
import sysvdev.test.Running;

/** Cluster jobs under Debian's Open MPI and MPICH. {@code make test-cluster} runs it. */
@Tag("cluster")
class FullClusterTest {
  private static Job quick(Class<?> program, int ranks) {
    return Job.of(program).ranks(ranks).flags("-XX:TieredStopAtLevel=1");
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENMPI", "MPICH"})
  void conformsOnTwoHosts(Mpi mpi) {
    mpi.machines(quick(Conformance.class, 3).args(1), "host1", "host2").run().assertSuccess()
        .assertOut(Conformance.PASSED);
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENMPI", "MPICH"})
  void conformsDealtRoundThreeHosts(Mpi mpi) {
    mpi.roundRobin(3, quick(Conformance.class, 5).args(2)).run().assertSuccess()
        .assertOut(Conformance.PASSED);
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENMPI", "MPICH"})
  void mpjExpressRunsAcrossHosts(Mpi mpi) {
    mpi.roundRobin(2, quick(Traffic.class, 3).on(Front.MPJ_EXPRESS)).run().assertSuccess()
        .assertOut("traffic passed on rank 0", "traffic passed on rank 2");
  }

  @Test
  void mpichPlacesRanksInBlocks() {
    ClusterTest.placesRanksInBlocks(Mpi.MPICH);
  }

  @Test
  void collectivesCrossOncePerHost() {
    Mpi.MPICH.machines(quick(Tiers.class, 6).args(3), "host1:2", "host2 slots=3", "host3").run()
        .assertSuccess().assertOut("tiers passed on rank 0", "tiers passed on rank 5");
  }

  @Test
  void survivesCyclesAndTheJvmsSignals() {
    Mpi.MPICH.roundRobin(2, Job.of(Endurance.class).ranks(3)).run().assertSuccess()
        .assertOut("endured on rank 0", "endured on rank 1");
  }

  @Test
  void sendsOverTwoGibibytes() {
    Job job = Job.of(Endurance.class).flags("-Xmx2500m").args("huge");
    Mpi.OPENMPI.roundRobin(2, job).run().assertSuccess().assertOut("endured on rank 1");
  }

  @Test
  void ranksStartAndEndAsOnOneHost() {
    Mpi.OPENMPI.roundRobin(2, quick(LifeCycle.class, 3).args("a b", "", "-np")).run()
        .assertSuccess().assertOut("outlived the others with 3 and a b||-np");
  }

  @Test
  void openMpiDoesNotKeepJvmsToOneCore() {
    Result result = Mpi.onHosts(1, "env", "-u", "OMPI_MCA_hwloc_base_binding_policy",
        Mpi.OPENMPI.tool("mpirun"), "--host", "host1:2", "-np", 2, Installation.SYSVRUN,
        "--shim", Mpi.OPENMPI.shim(), "-cp", Installation.PROGRAMS, Hosts.class.getName()).run();
    String whole = "attaches 3 with " + Runtime.getRuntime().availableProcessors() + " CPUs";
    assertEquals(2, result.assertSuccess().lines().stream().filter(it -> it.contains(whole))
        .count(), result::toString);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--cpu-set 0,1", "--map-by slot:PE=1", "--rankfile machines"})
  void bindingThatWasAskedForStays(String options) {
    String cpus = underOptions(options, "nproc").lines().get(0);
    underOptions(options, Installation.SYSVRUN, "--shim", Mpi.OPENMPI.shim(), "-cp",
        Installation.PROGRAMS, Hosts.class.getName())
        .assertOut("rank 0 on host1 attaches 3 with " + cpus + " CPUs");
  }

  private static Result underOptions(String options, Object... command) {
    return Mpi.onHosts(1, "env", "-u", "OMPI_MCA_hwloc_base_binding_policy",
        Mpi.OPENMPI.tool("mpirun"), "--host", "host1:2", "-np", 2, List.of(options.split(" ")),
        List.of(command)).directory(Mpi.folderWith("rank 0=host1 slot=0\nrank 1=host1 slot=0\n"))
        .run().assertSuccess();
  }

  @ParameterizedTest
  @CsvSource({"1, job of [0]", "3, 'job of [0, 0, 0]'"})
  void tasksOfPmiPortAreOneJob(int ranks, String line) {
    Result result = Mpi.onHosts(2, Mpi.MPICH.tool("mpirun"), "-pmi-port", "-hosts", "host1,host2",
        "-np", ranks, Installation.SYSVRUN, "--shim", Mpi.MPICH.shim(), "-cp",
        Installation.PROGRAMS, Labels.class.getName()).run();
    assertEquals(List.of(line), result.assertSuccess().lines());
  }

  @Test
  void userSignalsReachEachRankOnce() {
    LaunchersTest.passesOnOnce(Mpi.OPENMPI.machines(quick(Signals.class, 2), "host1", "host2"),
        "USR1", "USR2");
    LaunchersTest.passesOnOnce(Mpi.MPICH.machines(quick(Signals.class, 2), "host1", "host2"),
        "USR1");
  }

  @Test
  void ranksThatSkipFinalizeDeliverAcrossHosts() {
    Mpi.OPENMPI.roundRobin(2, quick(Unfinalized.class, 3).args("return")).run().assertSuccess()
        .assertOut("received everything").assertErr("ended without calling MPI.Finalize");
  }

  @ParameterizedTest
  @CsvSource(delimiter = '|', value = {
    "OPENMPI | throws      | 1   | rank 2 on host2 threw java.lang.IllegalStateException",
    "MPICH   | throws      | 1   | rank 2 on host2 threw java.lang.IllegalStateException",
    "MPICH   | is killed   | 137 | rank 2 on host2 was killed by signal 9",
    "MPICH   | exits       | 1   | rank 2 on host2 exited without calling MPI.Finalize",
    "MPICH   | skips Init  | 1   | because rank 2 exited without calling MPI.Init",
    "MPICH   | shuts down  | 143 | rank 2 on host2 was ended by signal 15",
    "OPENMPI | shuts down  | 143 | rank 2 on host2 was ended by signal 15",
    "OPENMPI | exits later | 5   | rank 2 on host2 exited with status 5 after MPI.Finalize"})
  void endingIsNamed(Mpi mpi, String how, int status, String message) {
    Result result = mpi.machines(quick(Endings.class, 3).args(how), "host1:1", "host2:2").run();
    assertFalse(result.assertStatus(status).assertErr(message).err().contains("the host"));
  }

  @ParameterizedTest
  @CsvSource({
    "OPENMPI, loses its host,   on node host3",
    "MPICH,   loses its host,   the host host3 was lost",
    "MPICH,   loses its daemon, the host host3 was lost"})
  void lostHostIsNamed(Mpi mpi, String how, String message) {
    Result result =
        mpi.machines(quick(Endings.class, 3).args(how), "host1", "host2", "host3").run();
    String err = result.assertFailure().assertErr(message).err();
    assertTrue(err.lines().filter(it -> it.contains("was lost")).count() <= 1, result::toString);
  }

  @Test
  void killedSysvrunIsNotTakenForLostHosts() {
    Job job = quick(Endings.class, 3).args("loses its sysvrun");
    Result result = Mpi.MPICH.machines(job, "host1", "host2", "host3").run();
    assertFalse(result.assertFailure().assertOut("RUNNING AT host3").err().contains("was lost"));
  }

  @Test
  void lostDaemonIsNamedOnLoginNode() {
    Mpi.onHosts(3, Mpi.MPICH.tool("mpirun"), "-hosts", "host2,host3", "-np", 2,
        Installation.SYSVRUN, "--shim", Mpi.MPICH.shim(), "-cp", Installation.PROGRAMS,
        Endings.class.getName(), "loses its daemon")
        .run().assertFailure().assertErr("MPICH's daemon on host3 has died");
  }

  @ParameterizedTest
  @CsvSource({"OPENMPI, 2, in Recv", "MPICH, 2, in Recv", "MPICH, 3, in Test",
    "MPICH, 2, in Finalize", "MPICH, 2, before Init", "MPICH, 2, after Finalize"})
  void hostThatIsCutOffIsNamed(Mpi mpi, int hosts, String when) {
    Job job = quick(CutOff.class, hosts).flags("-Dsysvdev.hostTimeout=2").args(when);
    mpi.roundRobin(hosts, job).run().assertFailure()
        .assertErr("rank " + (hosts - 1) + " on host" + hosts + " has not answered for 2 s");
  }

  @Test
  void hostThatMpichCannotReachIsNamed() {
    Mpi.MPICH.machines(quick(Hosts.class, 3), "host1", "nowhere", "host2").run().assertStatus(1)
        .assertErr("the host nowhere cannot be reached");
  }

  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MPJ_EXPRESS"})
  void earlyFinalizeReachesOtherHosts(Front front) {
    Mpi.MPICH.roundRobin(2, quick(Endings.class, 2).on(front).args("finalizes")).run()
        .assertFailure().assertErr("rank 1, which this call needs, has called MPI.Finalize");
  }

  @Test
  void deadlockAcrossHostsIsReported() {
    Job job = quick(Endings.class, 3).args("deadlocks");
    try (Running running = Mpi.OPENMPI.roundRobin(2, job).start()) {
      running.awaitErr("Cycle: rank 0 waits for rank 1, which waits for rank 2, which waits");
    }
  }

  @Test
  void slowRankOnAnotherHostIsNeitherDeadlockedNorLost() {
    Job job = Job.of(Endings.class).ranks(2).flags("-Dsysvdev.hostTimeout=4").args("dawdles");
    Result result = Mpi.MPICH.roundRobin(2, job).run();
    assertEquals("", result.assertSuccess().err());
  }

  @Test
  void rankAtWorkBeforeInitOrAfterFinalizeIsNotLost() {
    Job job = quick(Endings.class, 2).flags("-Dsysvdev.hostTimeout=2").args("dawdles outside");
    assertEquals("", Mpi.OPENMPI.roundRobin(2, job).run().assertSuccess().err());
  }

  @Test
  void jobSucceedsThoughMpichHangsInFinalize() {
    Path shim = Mpi.folderWith("").resolve("hanging.so");
    Command.of(Mpi.MPICH.tool("mpicc"), "-DMPI_Finalize=pause", "-shared", "-fPIC", "-o", shim,
        Installation.LIB.resolve("shim/shim.c")).run().assertSuccess();
    Job job = quick(Hosts.class, 2).flags("--shim", shim.toString());
    assertEquals("", Mpi.MPICH.roundRobin(2, job).run().assertSuccess().err());
  }

  @Test
  void shimOfAnotherMpiIsExplained() {
    Mpi.onHosts(2, Mpi.MPICH.tool("mpirun"), "-hosts", "host1,host2", "-np", 2,
        Installation.SYSVRUN, "--shim", Mpi.OPENMPI.shim(), "-cp", Installation.PROGRAMS,
        Hosts.class.getName()).run().assertFailure().assertErr("belongs to this launcher");
  }

  @Test
  void rankThatCannotStartEndsTheJob() {
    Mpi.onHosts(2, Mpi.MPICH.tool("mpirun"), "-hosts", "host1,host2", "-np", 1,
        Installation.SYSVRUN, "--shim", Mpi.MPICH.shim(), "Main", ":", "-np", 1,
        Installation.SYSVRUN, "--shim", "unbuilt.so", "Main")
        .run().assertStatus(2).assertErr("rank 1 on host2: a cluster job needs the MPI shim");
  }
}
