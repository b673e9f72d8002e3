package sysvdev.bench;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A running job of bench.Worker or workloads.c, and the pipes on which its ranks sleep. */
final class WorkerJob {
  final Contender contender;
  private final List<RandomAccessFile> pipes = new ArrayList<>();
  private final Job job;

  WorkerJob(Launcher launcher, Contender contender, int ranks)
      throws IOException, InterruptedException {
    this.contender = contender;
    Path folder = Files.createDirectories(launcher.work.resolve("pipes/" + contender));
    for (int rank = 0; rank < ranks; rank++) {
      Path pipe = folder.resolve(Integer.toString(rank));
      Files.deleteIfExists(pipe);
      launcher.run(List.of("mkfifo", pipe.toString()));
      // Opening a pipe for writing alone would wait for the rank, without a deadline.
      pipes.add(new RandomAccessFile(pipe.toFile(), "rw"));
    }
    List<String> arguments =
        contender.isJava()
            ? List.of(contender.mainClass(), folder.toString(), contender.mode)
            : List.of(folder.toString());
    job = launcher.start(launcher.command(contender, ranks, arguments));
  }

  /** Returns the checksum after one step of the row, which later batches repeat. */
  double prepare(String row) throws IOException, InterruptedException {
    return ask("prepare " + row);
  }

  double seconds(int steps) throws IOException, InterruptedException {
    return ask("time " + steps);
  }

  private double ask(String order) throws IOException, InterruptedException {
    for (RandomAccessFile pipe : pipes) {
      pipe.write((order + "\n").getBytes(StandardCharsets.US_ASCII));
    }
    try {
      return Double.parseDouble(job.await("answer "));
    } catch (IOException e) {
      throw new IOException("at \"" + order + "\", " + e.getMessage(), e);
    }
  }

  /** The ranks finalize when their pipes end. */
  void finish() throws IOException, InterruptedException {
    closePipes();
    job.finish();
  }

  void stop() throws IOException {
    closePipes();
    job.stop();
  }

  private void closePipes() throws IOException {
    for (RandomAccessFile pipe : pipes) {
      pipe.close();
    }
  }
}
