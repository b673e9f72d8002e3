package sysvdev.test.engine;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static sysvdev.test.engine.Jobs.onNewJdk;
import static sysvdev.test.engine.Jobs.pass;
import static sysvdev.test.engine.Jobs.quick;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import programs.engine.Checks;
import programs.engine.Deadlocks;
import programs.engine.Interrupts;
import programs.engine.ManyRequests;
import programs.engine.VirtualMain;
import reliability.VirtualWaiters;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Result;
import sysvdev.test.Running;

/** Threads of both kinds in blocking calls, and what the deadlock report says of them. */
class WaitingTest {
  @Test
  void interruptEndsTheCallAndLosesNothing() {
    pass(interrupts());
    pass(interrupts().on(Front.MULTICORE));
    pass(interrupts().on(Front.MPJ_EXPRESS));
    pass(onNewJdk(interrupts()));
  }

  @Test
  void scanOfManyRequestsAllocatesNothing() {
    pass(quick(ManyRequests.class, "scansAllocateNothing").ranks(1));
  }

  @Test
  void thousandsOfVirtualThreadsWaitAtOnce() {
    pass(waiters(2000, "96m").args("recv", "probe", "waitOne", "waitany", "waitsome", "waitall",
        "ssend", "sendrecv", "longSend", "collective"));
  }

  @Test
  void initAndFinalizeHoldNoCarrier() {
    pass(onNewJdk(quick(VirtualMain.class)).ranks(3).on(Front.MULTICORE)
        .flags("-Djdk.virtualThreadScheduler.parallelism=1"));
  }

  /** Each call gets new JVMs, where no memory that an earlier one has freed hides its growth. */
  @Tag("soak")
  @ParameterizedTest
  @ValueSource(strings = {"recv", "probe", "waitOne", "waitany", "ssend", "collective"})
  void hundredThousandVirtualThreadsWaitAtOnce(String call) {
    pass(waiters(100_000, "700m").args(call).deadline(Duration.ofMinutes(10)));
  }

  /** A report takes five seconds, so the jobs run side by side. */
  @Test
  void deadlockReportStaysTrue() {
    try (Running sleeper = waiters(1, "96m").args("sleeperSends").start();
        Running threads = quick(Deadlocks.class, "threads").start();
        Running bcast = quick(Deadlocks.class, "recvForBcast").start()) {
      quick(Deadlocks.class, "recvForBcastOfFinalizedRank").run().assertFailure()
          .assertErr("rank 0 has called Bcast", "no receive matches a collective");
      reportOf(bcast).assertErr("Mismatch: rank 1 waits in Recv, but rank 0 called Bcast");
      Result report = reportOf(threads).assertErr("Barrier", "Bcast", "tag 1", "tag 2");
      assertFalse(report.err().contains("Mismatch"), report::toString);
      sleeper.finish().assertSuccess().assertOut(Checks.PASSED);
    }
  }

  private static Job interrupts() {
    return quick(Interrupts.class,
        "recvIsWithdrawn", "receiveStaysActive", "sendStaysActive", "noMessageIsLost");
  }

  private static Job waiters(int threads, String heap) {
    return onNewJdk(quick(VirtualWaiters.class)).flags("-Xms" + heap, "-Xmx" + heap,
        "-XX:+AlwaysPreTouch", "-D" + VirtualWaiters.THREADS + "=" + threads);
  }

  private static Result reportOf(Running job) {
    job.awaitErr("The job keeps waiting").signal(job.pid(), "TERM");
    return job.finish().assertStatus(143);
  }
}
