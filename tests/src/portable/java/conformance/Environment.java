package conformance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import mpi.Errhandler;
import mpi.MPI;

/** The clock, the host's name, threads and the error handler. */
final class Environment extends Suite {
  public void wtimeCountsSeconds() throws InterruptedException {
    long outerStart = System.nanoTime();
    double start = MPI.Wtime();
    Thread.sleep(5);
    double elapsed = MPI.Wtime() - start;
    double outer = (System.nanoTime() - outerStart) / 1e9;
    expect(elapsed > 0.004 && elapsed < outer + 0.001, elapsed + " s for a sleep of 5 ms");
    expect(MPI.Wtick() > 0 && MPI.Wtick() <= 0.001, "Wtick is " + MPI.Wtick());
  }

  public void processorNameIsTheHosts() throws IOException {
    equal(Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).get(0),
        MPI.Get_processor_name(), "the name");
  }

  public void onlyTheThreadOfInitIsMain() throws Exception {
    expect(MPI.Initialized() && MPI.isMainThread(), "not initialized by this thread");
    equal(MPI.THREAD_MULTIPLE, MPI.queryThread(), "the thread level");
    FutureTask<Boolean> other = new FutureTask<>(MPI::isMainThread);
    new Thread(other).start();
    equal(false, other.get(), "isMainThread elsewhere");
  }

  public void errorHandlerIsRemembered() {
    Errhandler original = MPI.Errorhandler_get();
    for (Errhandler handler : List.of(MPI.ERRORS_ARE_FATAL, MPI.ERRORS_RETURN, original)) {
      MPI.Errorhandler_set(handler);
      expect(MPI.Errorhandler_get() == handler, "another handler is in force");
    }
  }
}
