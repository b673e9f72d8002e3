package sysvdev.comm;

import java.nio.Buffer;
import java.util.Arrays;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.ExposedMemory;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;

/**
 * The memory of a rank's own window: one part, or in a dynamic window any number. Java has no
 * addresses to name them by, so each starts where the last of those attached before it ends.
 */
final class Attached {
  /** Memory, and its displacement in the window. */
  record Part(ExposedMemory memory, long start) {
    long end() {
      return start + memory.size();
    }
  }

  private volatile Part[] parts = {};

  synchronized void add(ExposedMemory memory) {
    Part[] more = Arrays.copyOf(parts, parts.length + 1);
    more[parts.length] = new Part(memory, parts.length == 0 ? 0 : parts[parts.length - 1].end());
    parts = more;
  }

  /** Tells whether some memory has bytes in common with a part. */
  boolean overlaps(ExposedMemory memory) {
    return Arrays.stream(parts).map(Part::memory).anyMatch(
        other -> other.address() < memory.address() + memory.size()
            && memory.address() < other.address() + other.size());
  }

  synchronized void remove(Buffer buffer) {
    Part found = Arrays.stream(parts).filter(part -> part.memory.startsAt(buffer)).findFirst()
        .orElseThrow(() -> new MessagingException(
            ErrorClass.BASE, "the buffer is not attached; pass one that was given to attach"));
    parts = Arrays.stream(parts).filter(part -> part != found).toArray(Part[]::new);
    found.memory.leave();
  }

  synchronized void clear() {
    Part[] old = parts;
    parts = new Part[0];
    for (Part part : old) {
      part.memory.leave();
    }
  }

  /** Returns the part that holds all of some items, or null. */
  Part find(long offset, int count, Layout layout) {
    long first = ExposedMemory.first(offset, count, layout);
    long end = ExposedMemory.end(offset, count, layout);
    for (Part part : parts) {
      if (part.start <= first && end <= part.end()) {
        return part;
      }
    }
    return null;
  }

  static MessagingException miss(int target, long offset) {
    return new MessagingException(
        ErrorClass.RMA_RANGE,
        "an access at displacement " + offset + " is not within one of the buffers that rank "
            + target + " has attached; count bytes through them, in the order of attaching");
  }
}
