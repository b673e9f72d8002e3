package mpi;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import sysvdev.comm.Environment;

/** The hints of {@link MPI#INFO_ENV}. */
final class JobInfo {
  private static final List<String> LEVELS =
      List.of("SINGLE", "FUNNELED", "SERIALIZED", "MULTIPLE");

  private JobInfo() {}

  static Map<String, String> of(int ranks, int threadLevel) {
    String[] words = Environment.command().split(" ", 2);
    Map<String, String> hints = new LinkedHashMap<>();
    hints.put("command", words[0]);
    if (words.length > 1) {
      hints.put("argv", words[1]);
    }
    for (String key : List.of("maxprocs", "soft", "ompi_np")) {
      hints.put(key, Integer.toString(ranks));
    }
    hints.put("host", Environment.hostName());
    hints.put("arch", System.getProperty("os.arch"));
    hints.put("wdir", System.getProperty("user.dir"));
    hints.put("thread_level", "MPI_THREAD_" + LEVELS.get(threadLevel));
    hints.put("ompi_num_apps", "1");
    hints.put("ompi_first_rank", "0");
    return hints;
  }
}
