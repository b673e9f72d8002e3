package sysvdev.test.cluster;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import programs.profile.Skewed;
import sysvdev.test.Installation;
import sysvdev.test.Profile;
import sysvdev.test.Result;

class ClusterRecordingTest {
  @Test
  void rankZeroProfilesHostsWhoseClocksDiffer() throws IOException {
    Path trace = Mpi.folderWith("").resolve("trace.json");
    List<Object> rank = List.of(Installation.SYSVRUN, Installation.JVM_OPTIONS,
        "--shim", Mpi.DEFAULT.shim(), "--stats", "--trace", trace,
        "-cp", Installation.PROGRAMS, Skewed.class.getName());
    Result result = Mpi.onHosts(2, "mpirun", "-host", "host1", "-np", 1, rank,
        ":", "-host", "host2:2", "-np", 2, "unshare", "--time", "--monotonic", 5000, "--fork", rank)
        .run();
    Profile profile = Profile.of(result, trace);
    profile.assertShowsSkewed();
    String receive = profile.slices(0, "Recv").get(0);
    double sent = Profile.number(profile.slices(1, "Send", "relay").get(0), "ts");
    assertTrue(Math.abs(sent - Profile.number(receive, "ts")) < 60e6, sent + " and " + receive);
  }
}
