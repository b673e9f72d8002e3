import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Queue;
import mpi.MPI;
import mpi.Status;

/**
 * Counts the primes below a limit: {@code sysvrun -np 4 TaskFarm.java [LIMIT]}.
 *
 * <p>Rank 0 hands a task to whichever worker is free. Tasks and results are ordinary serializable
 * objects.
 */
public class TaskFarm {
  static final int TAG = 0;
  static final int NUMBERS_PER_TASK = 10_000;

  record Result(int primes) implements Serializable {}

  record Task(long from, long to) implements Serializable {
    Result solve() {
      int primes = 0;
      for (long n = from; n < to; n++) {
        long divisor = 2;
        while (divisor * divisor <= n && n % divisor != 0) {
          divisor++;
        }
        primes += divisor * divisor > n ? 1 : 0;
      }
      return new Result(primes);
    }
  }

  public static void main(String[] args) {
    String[] arguments = MPI.Init(args);
    long limit = arguments.length > 0 ? Long.parseLong(arguments[0]) : 1_000_000;
    if (MPI.COMM_WORLD.Rank() == 0) {
      Queue<Task> tasks = new ArrayDeque<>();
      for (long from = 2; from < limit; from += NUMBERS_PER_TASK) {
        tasks.add(new Task(from, Math.min(from + NUMBERS_PER_TASK, limit)));
      }
      System.out.println(farmOut(tasks) + " primes below " + limit);
    } else {
      work();
    }
    MPI.Finalize();
  }

  /** Answers each result with the next task, or with null once there are none. */
  static long farmOut(Queue<Task> tasks) {
    long primes = 0;
    int workers = MPI.COMM_WORLD.Size() - 1;
    while (workers > 0) {
      Status status = new Status();
      Result result = MPI.COMM_WORLD.Recv(MPI.ANY_SOURCE, TAG, status);
      primes += result.primes();
      Task task = tasks.poll();
      MPI.COMM_WORLD.Send(task, status.source, TAG);
      if (task == null) {
        workers--;
      }
    }
    // Tasks are left only if rank 0 is alone.
    for (Task task : tasks) {
      primes += task.solve().primes();
    }
    return primes;
  }

  /** Asks for the first task with an empty result. */
  static void work() {
    Result result = new Result(0);
    while (true) {
      MPI.COMM_WORLD.Send(result, 0, TAG);
      Task task = MPI.COMM_WORLD.Recv(0, TAG);
      if (task == null) {
        return;
      }
      result = task.solve();
    }
  }
}
