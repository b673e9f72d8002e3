package programs.random;

import java.util.Arrays;
import java.util.SplittableRandom;
import mpi.MPI;
import mpi.Status;

/** A message of the model. Its payload is the part of some fixed noise that starts at its key. */
record Message(int source, int destination, int tag, int bytes, int key) {
  static final int KEYS = 1 << 20;
  static final int ALLOWANCE_BYTES = 16 << 20;
  static final int MOST_BYTES = ALLOWANCE_BYTES + 4096;
  private static final byte[] NOISE = new byte[KEYS + MOST_BYTES];

  static {
    new SplittableRandom(0).nextBytes(NOISE);
  }

  byte[] payload() {
    return Arrays.copyOfRange(NOISE, key, key + bytes);
  }

  void verify(byte[] data, int offset) {
    int wrong = Arrays.mismatch(data, offset, offset + bytes, NOISE, key, key + bytes);
    Script.expect(wrong < 0, "byte " + wrong + " is wrong in " + this);
  }

  void verify(Status status) {
    int count = status.Get_count(MPI.BYTE);
    Script.expect(status.source == source && status.tag == tag && count == bytes,
        "found " + count + " bytes from " + status.source + " with tag " + status.tag + ", not "
            + this);
  }

  @Override
  public String toString() {
    return bytes + " bytes from " + source + " to " + destination + " with tag " + tag;
  }
}
