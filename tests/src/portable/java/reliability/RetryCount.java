package reliability;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import mpi.MPI;

/**
 * Pins arrays, and checks how often the JVM then retries an allocation that pins hold up:
 * {@code RetryCount EXPECTED}, with the option {@link #UNLOCK}. JDK 25 must have no such limit.
 */
public final class RetryCount {
  public static final String UNLOCK = "-XX:+UnlockDiagnosticVMOptions";
  public static final String FLAG = "GCLockerRetryAllocationCount";
  private static final long NO_LIMIT = -1;

  private RetryCount() {}

  public static void main(String[] args) {
    long expected = Long.parseLong(MPI.Init(args)[0]);
    Workout.round(0, 10_000);
    Payload.expect(Runtime.version().feature() < 25 ? expected : NO_LIMIT, count(), FLAG);
    System.out.println("rank " + MPI.COMM_WORLD.Rank() + " passed");
    MPI.Finalize();
  }

  private static long count() {
    var jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    try {
      return Long.parseLong(jvm.getVMOption(FLAG).getValue());
    } catch (IllegalArgumentException noSuchFlag) {
      return NO_LIMIT;
    }
  }
}
