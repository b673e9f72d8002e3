package sysvdev.test.mpi;

import org.junit.jupiter.api.Test;
import programs.mpi.Encodings;
import sysvdev.test.Job;

/** The parts of package mpi that encode data in Java, from classes built against MPJ Express. */
class EncodingsTest {
  @Test
  void everyCheckPasses() {
    Job.of(Encodings.class).ranks(3).run().assertSuccess();
  }
}
