package sysvdev.comm;

import java.util.ArrayList;
import java.util.List;
import sysvdev.engine.BasicType;

/** The type signature of a datatype that counts bytes: its basic elements in message order. */
public final class Signature {
  /** Empty in a single element. */
  final List<Run> runs = new ArrayList<>();

  private BasicType basic;
  long bytes;
  private long elements;

  record Run(Signature part, long copies) {}

  Signature() {}

  private static Signature element(int bytes) {
    Signature signature = new Signature();
    signature.bytes = bytes;
    signature.elements = 1;
    return signature;
  }

  static Signature of(BasicType basic) {
    Signature signature = element(basic.bytes());
    signature.basic = basic;
    return signature;
  }

  /** A pair is one value to an operation, and two elements to a count. */
  static Signature ofPair(BasicType basic, int valueBytes) {
    Signature signature = new Signature();
    signature.add(element(valueBytes), 1);
    signature.add(element(Integer.BYTES), 1);
    signature.basic = basic;
    return signature;
  }

  void add(Signature part, long copies) {
    if (part.bytes == 0) {
      return;
    }
    basic = bytes == 0 || basic == part.basic ? part.basic : null;
    bytes += copies * part.bytes;
    elements += copies * part.elements;
    int last = runs.size() - 1;
    if (last >= 0 && runs.get(last).part == part) {
      runs.set(last, new Run(part, runs.get(last).copies + copies));
    } else {
      runs.add(new Run(part, copies));
    }
  }

  /** Returns what all entries are, or null if they differ. */
  BasicType basic() {
    return basic;
  }

  /** Counts the elements in the first bytes of a row of items; UNDEFINED if they split one. */
  public long elementsIn(long length) {
    return convert(length, true);
  }

  /** Returns the length in bytes of the first elements of a row of items. */
  public long bytesOf(long count) {
    return convert(count, false);
  }

  private long convert(long amount, boolean isBytes) {
    long converted = 0;
    long rest = amount;
    List<Run> level = bytes == 0 ? List.of() : List.of(new Run(this, Long.MAX_VALUE));
    for (int next = 0; rest > 0; ) {
      if (next == level.size()) {
        return Counts.UNDEFINED;
      }
      Run run = level.get(next++);
      long each = isBytes ? run.part.bytes : run.part.elements;
      long whole = Math.min(run.copies, rest / each);
      converted += whole * (isBytes ? run.part.elements : run.part.bytes);
      rest -= whole * each;
      if (whole < run.copies) {
        level = run.part.runs;
        next = 0;
      }
    }
    return converted;
  }
}
