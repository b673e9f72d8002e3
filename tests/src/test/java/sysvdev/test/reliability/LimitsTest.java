package sysvdev.test.reliability;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reliability.Flood;
import reliability.Gathering;
import reliability.LastWords;
import reliability.Payload;
import reliability.Unreceived;
import reliability.Usage;
import reliability.Vandal;
import reliability.Workout;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Result;
import sysvdev.test.Running;

/** Small kernel limits, crowded machines, full buffers, and what becomes of unread messages. */
class LimitsTest {
  /** The unit of shmall is a page. Three ranks need four segments. */
  @ParameterizedTest
  @ValueSource(strings = {"shmmax=262144", "shmall=256", "shmmni=4"})
  void tightKernelLimitsStillPassLargeMessages(String limit) {
    workoutUnder(limit).assertSuccess().assertOut("is right on 3 ranks");
  }

  @ParameterizedTest
  @CsvSource({"shmmax, 4096", "shmall, 4", "shmmni, 2"})
  void theErrorGivesSysctlThatWorks(String setting, int value) {
    Result refused = workoutUnder(setting + "=" + value).assertFailure();
    Matcher advice =
        Pattern.compile("sysctl (?:-w )?kernel\\.(" + setting + "=\\d+)").matcher(refused.err());
    assertTrue(advice.find(), refused::toString);
    workoutUnder(advice.group(1)).assertSuccess();
  }

  @Test
  void twentyJobsAtOnceKeepApart() {
    List<Running> jobs = new ArrayList<>();
    try {
      for (int key = 0; key < 20; key++) {
        jobs.add(Job.of(Workout.class).args(key, 50_000).start());
      }
      for (int key = 0; key < 20; key++) {
        jobs.get(key).finish().assertSuccess().assertOut("job " + key + " is right");
      }
    } finally {
      jobs.forEach(Running::close);
    }
  }

  @Test
  void fastSenderWaitsAtTheCap() {
    flood("slow-receiver").run().assertSuccess().assertOut("rank 0 passed", "rank 1 passed");
  }

  @Test
  void collectiveNeedsNeitherPoolNorBuffer() {
    Job.of(Gathering.class).ranks(3).flags("--buffer-cap", "64k").command()
        .inIpcNamespace("shmmax=120000").run().assertSuccess();
  }

  @Test
  void deadlockAtTheCapNamesIt() {
    try (Running running = flood("both-send").start()) {
      running.awaitErr("deadlock").awaitErr("--buffer-cap");
      running.signal(running.pid(), "TERM");
      running.finish().assertFailure();
    }
  }

  /** The ranks are started by hand, since sysvrun would end the survivor. */
  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MPJ_EXPRESS"})
  void onlyFinishedSendsOutliveTheSender(Front front, @TempDir Path folder) throws IOException {
    Path signal = folder.resolve("begin");
    Job job = Job.of(LastWords.class).on(front).args(signal);
    try (Running sender = job.byHand(0).start(); Running receiver = job.byHand(1).start()) {
      sender.awaitOut("sent");
      receiver.signal(receiver.pid(), "STOP");
      Files.createFile(signal);
      sender.awaitOut("begun").signal(sender.pid(), "KILL");
      sender.awaitExit();
      receiver.signal(receiver.pid(), "CONT");
      Result result = receiver.finish();
      result.assertOut("received " + LastWords.MESSAGES, "rank 1: Recv: rank 0");
      assertFalse(result.out().contains(Payload.WRONG_DATA), result::toString);
      sender.finish();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MPJ_EXPRESS"})
  void finalizeMentionsUnreceivedMessages(Front front) {
    Job.of(Unreceived.class).on(front).run()
        .assertSuccess().assertErr("never received", "rank 0", "rank 1", "7001", "7002");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void damagedSegmentGivesAnError(int seed) {
    Job.of(Vandal.class).args(seed).run().assertStatus(1).assertErr("MPIException", "damaged");
  }

  private static Result workoutUnder(String limit) {
    return Job.of(Workout.class).ranks(3).args(1, 500_000).command().inIpcNamespace(limit).run();
  }

  private static Job flood(String mode) {
    return Job.of(Flood.class).flags("--buffer-cap", "1m").flags(Usage.steadyJvm()).args(mode);
  }
}
