package sysvdev.test.cluster;

import static sysvdev.test.openmpi.OpenMpiConformanceTest.everyCheck;
import static sysvdev.test.openmpi.OpenMpiConformanceTest.passes;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import sysvdev.test.Installation;
import sysvdev.test.Result;

/** Open MPI's API between hosts, and under an mpirun that starts plain JVMs. */
@Tag("cluster")
class OpenMpiClusterTest {
  @Test
  void everyCheckPasses() {
    passes(Mpi.OPENMPI.roundRobin(2, everyCheck(3)).run());
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENMPI", "MPICH"})
  void plainJavaNeedsAShimOnlyBetweenHosts(Mpi mpi) {
    String noShim = "-Dsysvdev.shim=unbuilt.so";
    java(mpi, "host1:2", noShim, "a b").assertSuccess().assertOut("sum 3 [a b]");
    java(mpi, "host1:2", noShim, "throw").assertFailure().assertErr("on purpose");
    java(mpi, "host1,host2", noShim, "").assertFailure().assertErr("needs the MPI shim");
    String shim = "-Dsysvdev.shim=" + mpi.shim();
    java(mpi, "host1,host2", shim, "x").assertSuccess().assertOut("sum 3 [x]");
    java(mpi, "host1,host2", shim, "throw").assertFailure().assertErr("on purpose");
  }

  private static Result java(Mpi mpi, String hosts, String option, String argument) {
    String classPath = Installation.OPEN_MPI_JAR + ":" + Installation.OPEN_MPI_PROGRAMS;
    return Mpi.onHosts(2, mpi.tool("mpirun"), "-host", hosts, "-np", 2,
        List.of(Installation.JAVA, option, "-cp", classPath, "openmpi.LifeCycle", argument)).run();
  }
}
