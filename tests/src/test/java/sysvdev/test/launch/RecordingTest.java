package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.launch.Traffic;
import programs.profile.Skewed;
import programs.profile.WaysToWait;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Profile;
import sysvdev.test.Result;
import sysvdev.test.Running;

class RecordingTest {
  private Path trace;

  @BeforeEach
  void nameTrace(@TempDir Path folder) {
    trace = folder.resolve("trace.json");
  }

  private Profile profile(Job job) throws IOException {
    return Profile.of(job.flags("--stats", "--trace", trace.toString()).run(), trace);
  }

  @ParameterizedTest
  @EnumSource(Front.class)
  void statsAndTraceShowTheTraffic(Front front) throws IOException {
    Profile profile = profile(Job.of(Traffic.class).on(front));
    assertTrue(Double.parseDouble(profile.row("0 ([\\d.]+) ").group(1)) >= 0.5, profile::tables);
    profile.row(".* 3 Recv programs.launch.Traffic.main\\(Traffic.java:\\d+\\) rank 0 ");
    long bytes = Long.parseLong(profile.row("0 0 (\\d+)$").group(1));
    // MPJ Express adds headers, and messages of its own in Init and Finalize.
    assertTrue(front == Front.MPJ_EXPRESS ? bytes > 3000 : bytes == 3000, profile::tables);
    profile.assertSlices(3, 0, "Send", "'peer':1,", "'tag':0}", "Traffic.java:");
    profile.assertSlices(3, 1, "Recv", "'peer':0,", "'tag':0}", "Traffic.java:");
    profile.assertArrowsAreWhole();
  }

  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MULTICORE"})
  void phasesSkewedInOppositeDirectionsNameTheirLateRanks(Front front) throws IOException {
    profile(Job.of(Skewed.class).ranks(3).on(front)).assertShowsSkewed();
  }

  @Test
  void threadsAndPollsAreJudgedByWhetherTheRankWorks() throws IOException {
    Profile profile = profile(Job.of(WaysToWait.class).ranks(8).on(Front.MULTICORE));
    for (int rank = 0; rank < 8; rank++) {
      assertEquals(rank >= 4, profile.percentWaiting(rank) > 50, rank + " in " + profile.tables());
    }
    profile.row(".* Test \\S+pollTightly\\S+ rank 0 ");
    profile.row(".* Iprobe \\S+sleepBetweenPolls\\S+ rank 0 ");
    profile.assertSlices(1, 1, "listener");
    profile.assertSlices(1, 3, "failed Iprobe", "'peer':0,");
    profile.assertSlices(1, 4, "failed Test", "pollTightly");
    profile.assertSlices(1, 4, "Test", "'peer':0,", "'bytes':4,");
    assertTrue(Profile.number(profile.slices(4, "failed Test").get(0), "polls") > 1);
  }

  @Test
  void namesTheCallsOfOpenMpi() throws IOException {
    Profile profile = profile(Job.ofOpenMpi("openmpi.Profiled").ranks(3).on(Front.MULTICORE));
    profile.row(".* 3 waitFor openmpi.Profiled.main\\(Profiled.java:\\d+\\) rank 2 ");
    profile.row(".* 1 Message.mProbe openmpi.Profiled.main");
    profile.assertSlices(1, 0, "send", "'peer':1,", "'tag':5}", "'bytes':12,");
    profile.assertSlices(1, 1, "Message.mProbe", "'peer':0,", "'bytes':12,");
    profile.assertSlices(1, 1, "Message.mRecv", "'peer':0,", "'bytes':12,");
    profile.assertSlices(1, 2, "iAllReduce", "'COMM_WORLD'");
    profile.assertArrowsAreWhole();
  }

  @Test
  void worksWithoutLauncher() throws IOException {
    Result result = Launches.java("-Dsysvdev.np=3", "-Dsysvdev.stats", "-Dsysvdev.trace=" + trace,
        Skewed.class.getName()).run();
    Profile.of(result, trace).assertShowsSkewed();
  }

  @Test
  void worksByHand() throws IOException {
    List<Result> results = Job.of(Traffic.class).on(Front.MPJ_EXPRESS)
        .flags("-Dsysvdev.stats=true", "-Dsysvdev.trace=" + trace).runByHand();
    assertEquals("", results.get(1).assertSuccess().err());
    Profile.of(results.get(0), trace).row(".* 3 Recv \\S+ rank 0 ");
  }

  @Test
  void rankThatAloneRecordsSaysSo() {
    Job job = Job.of(Traffic.class);
    try (Running other = job.byHand(1).start();
        Running recording = job.flags("-Dsysvdev.stats").byHand(0).start()) {
      other.awaitExit();
      recording.finish().assertFailure().assertErr("give every rank the same -Dsysvdev.stats");
      other.finish().assertSuccess();
    }
  }

  @Test
  void badTraceFailsInit() {
    String property = "-Dsysvdev.trace=" + trace.resolve("a");
    Launches.java("-Dsysvdev.np=1", property, Traffic.class.getName())
        .run().assertFailure().assertErr("Init: cannot write the trace " + trace);
  }
}
