package programs.random;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import mpi.Intracomm;
import mpi.MPI;
import programs.engine.Threads;

/**
 * Runs correct programs that every rank derives from a seed: {@code RandomProgram SEED PROGRAMS
 * THREADS [CAP]}. The programs have the seeds from SEED on. With CAP, the job's {@code
 * --buffer-cap} in bytes, they rely on no more buffering than that.
 */
public final class RandomProgram {
  public static final String PASSED = "random programs passed";
  private static final long STUCK_NANOS = 15_000_000_000L;

  private static volatile List<Script> running = List.of();

  private RandomProgram() {}

  public static void main(String[] args) throws InterruptedException {
    String[] words = MPI.Init(args);
    long first = Long.parseLong(words[0]);
    int threads = Integer.parseInt(words[2]);
    int cap = words.length > 3 ? Integer.parseInt(words[3]) : Script.NO_CAP;
    MPI.Buffer_attach(ByteBuffer.allocate(Message.MOST_BYTES + MPI.BSEND_OVERHEAD));
    List<Intracomm> comms = new ArrayList<>(List.of(MPI.COMM_WORLD));
    while (comms.size() < threads) {
      comms.add((Intracomm) MPI.COMM_WORLD.clone());
    }
    Thread watchdog = new Thread(RandomProgram::watch);
    watchdog.setDaemon(true);
    watchdog.start();
    for (long seed = first; seed < first + Integer.parseInt(words[1]); seed++) {
      List<Script> scripts = new ArrayList<>();
      for (Intracomm comm : comms) {
        scripts.add(new Script(comm, seed, scripts.size(), threads, cap));
      }
      run(scripts);
    }
    MPI.COMM_WORLD.Barrier();
    for (Intracomm comm : comms) {
      Script.expect(comm.Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG) == null, "a message is left over");
    }
    running = List.of();
    MPI.Finalize();
    System.out.println(PASSED);
  }

  /** The first script has the main thread. Every second one has a virtual thread if it can. */
  private static void run(List<Script> scripts) throws InterruptedException {
    running = scripts;
    List<Thread> threads = new ArrayList<>();
    for (int i = 1; i < scripts.size(); i++) {
      Script script = scripts.get(i);
      Runnable task = () -> run(script);
      Thread thread =
          i % 2 == 1 && Threads.hasVirtual() ? Threads.virtual().newThread(task) : new Thread(task);
      thread.start();
      threads.add(thread);
    }
    run(scripts.get(0));
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private static void run(Script script) {
    try {
      script.run();
    } catch (RuntimeException | Error e) {
      System.err.println("FAILED at " + script.position());
      e.printStackTrace();
      System.exit(1);
    }
  }

  /** Says where a job hangs. The deadline of its test ends it. */
  private static void watch() {
    for (String before = ""; ; LockSupport.parkNanos(STUCK_NANOS)) {
      String now = String.join("\nSTUCK at ", running.stream().map(Script::position).toList());
      if (!now.isEmpty() && now.equals(before)) {
        System.err.println("STUCK at " + now);
      }
      before = now;
    }
  }
}
