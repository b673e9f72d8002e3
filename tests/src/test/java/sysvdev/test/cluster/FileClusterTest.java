package sysvdev.test.cluster;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import sysvdev.test.files.FileTest;

/** MPI-IO between hosts that share a file system. */
class FileClusterTest {
  private final Path folder = Mpi.folderWith("");

  @Test
  void filesCrossHosts() {
    Mpi.DEFAULT.machines(FileTest.job(folder, FileTest.ALL).flags("-Drounds=20"), "host1", "host2")
        .run().assertSuccess().assertOut(FileTest.PASSED);
  }

  @Test
  @Tag("cluster")
  void filesCrossHostsOverMpich() {
    Mpi.MPICH.roundRobin(2, FileTest.job(folder, FileTest.ALL).ranks(2).flags("-Drounds=20"))
        .run().assertSuccess().assertOut(FileTest.PASSED);
  }
}
