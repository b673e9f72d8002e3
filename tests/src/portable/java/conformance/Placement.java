package conformance;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Where blocks of items lie in a buffer that is barely long enough for them. */
final class Placement {
  final TypeMap type;
  final int[] counts;
  final int[] displacements;
  final int offset;
  final int length;

  /** Lays the blocks end to end, or if {@code scattered} in any order and with gaps. */
  Placement(Random random, TypeMap type, boolean scattered, int... counts) {
    this.type = type;
    this.counts = counts;
    displacements = new int[counts.length];
    List<Integer> order = new ArrayList<>(IntStream.range(0, counts.length).boxed().toList());
    if (scattered) {
      Collections.shuffle(order, random);
    }
    int items = 0;
    for (int block : order) {
      displacements[block] = items + (scattered ? random.nextInt(3) : 0);
      items = displacements[block] + counts[block];
    }
    int reach = Math.max(0, items - 1) * type.extent();
    int low = Math.min(0, Arrays.stream(type.elements).min().orElse(0)) + Math.min(0, reach);
    int end = Arrays.stream(type.elements).max().orElse(-1) + 1 + Math.max(0, reach);
    offset = -low + (random.nextBoolean() ? 0 : random.nextInt(10));
    length = offset + (items == 0 ? 0 : Math.max(0, end)) + random.nextInt(2);
  }

  int elements(int block) {
    return counts[block] * type.size();
  }

  /** The index in the buffer of a block's nth element. */
  int index(int block, int n) {
    return offset + displacements[block] * type.extent() + type.locate(n);
  }

  @Override
  public String toString() {
    return Arrays.toString(counts) + " of " + type + " at " + offset + " + "
        + Arrays.toString(displacements);
  }
}
