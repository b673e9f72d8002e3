package conformance;

import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;

/**
 * A datatype beside its type map as MPI-1 section 3.12 defines it: the displacements of its
 * elements in order, and those of its LB and UB markers. The unit is one array element.
 */
final class TypeMap {
  enum Constructor { CONTIGUOUS, VECTOR, HVECTOR, INDEXED, HINDEXED, STRUCT, MARKED }

  private static final int[] NONE = {};

  final Datatype datatype;
  final int[] elements;
  final int lb;
  final int ub;
  private final int[] lowerMarks;
  private final int[] upperMarks;
  private final String text;

  private TypeMap(Datatype datatype, String text, int[] elements, int[] lower, int[] upper) {
    this.datatype = datatype;
    this.text = text;
    this.elements = elements;
    lowerMarks = lower;
    upperMarks = upper;
    lb = Arrays.stream(lower.length > 0 ? lower : elements).min().orElse(0);
    ub = upper.length > 0
        ? Arrays.stream(upper).max().getAsInt() : Arrays.stream(elements).max().orElse(-1) + 1;
  }

  static TypeMap basic(Kind kind) {
    return new TypeMap(kind.datatype(), kind.name(), new int[] {0}, NONE, NONE);
  }

  /** Draws a committed type of at most that depth. A writable one never overlaps itself. */
  static TypeMap draw(Random random, Kind kind, int depth, boolean writable) {
    if (depth == 0 || random.nextInt(4) == 0) {
      return basic(kind);
    }
    Constructor[] all = Constructor.values();
    TypeMap map;
    do {
      map = construct(all[random.nextInt(all.length)], random, kind, depth);
    } while (writable && !map.isWritable());
    return map;
  }

  static TypeMap construct(Constructor constructor, Random random, Kind kind, int depth) {
    TypeMap old = draw(random, kind, depth - 1, false);
    // A Struct of no blocks names no base type, and MPI.OBJECT must be named on every rank.
    boolean needsBlock = constructor == Constructor.STRUCT && kind == Kind.OBJECT;
    int count = Math.max(drawCount(random), needsBlock ? 1 : 0);
    int[] lengths = IntStream.generate(() -> drawCount(random)).limit(count).toArray();
    int[] places = random.ints(count, -12, 25).toArray();
    String blocks = Arrays.toString(lengths) + ", " + Arrays.toString(places) + ", ";
    return switch (constructor) {
      case CONTIGUOUS -> old.repeat(Datatype.Contiguous(count, old.datatype),
          "Contiguous(" + count + ", ", new int[] {count}, new int[] {0}, 1);
      case VECTOR, HVECTOR -> old.strided(
          constructor == Constructor.VECTOR, count, drawCount(random), random.nextInt(17) - 7);
      case INDEXED -> old.repeat(Datatype.Indexed(lengths, places, old.datatype),
          "Indexed(" + blocks, lengths, places, old.extent());
      case HINDEXED -> old.repeat(Datatype.Hindexed(lengths, places, old.datatype),
          "Hindexed(" + blocks, lengths, places, 1);
      case STRUCT -> struct(lengths, places, IntStream.range(0, count)
          .mapToObj(i -> draw(random, kind, depth - 1, false)).toArray(TypeMap[]::new));
      case MARKED -> old.marked(random);
    };
  }

  int size() {
    return elements.length;
  }

  int extent() {
    return ub - lb;
  }

  /** Where the nth element of a run of items lies, from the first item's origin. */
  int locate(int n) {
    return n / elements.length * extent() + elements[n % elements.length];
  }

  /** Tells whether no two elements coincide, however many items follow one another. */
  boolean isWritable() {
    return size() == 0 || extent() != 0
        && Arrays.stream(elements).map(at -> Math.floorMod(at, extent())).distinct().count()
            == size();
  }

  @Override
  public String toString() {
    return text;
  }

  private static int drawCount(Random random) {
    return random.nextInt(12) == 0 ? 0 : 1 + random.nextInt(3);
  }

  private TypeMap strided(boolean inExtents, int count, int length, int stride) {
    Datatype type = inExtents
        ? Datatype.Vector(count, length, stride, datatype)
        : Datatype.Hvector(count, length, stride, datatype);
    return repeat(type,
        (inExtents ? "Vector(" : "Hvector(") + count + ", " + length + ", " + stride + ", ",
        IntStream.range(0, count).map(i -> length).toArray(),
        IntStream.range(0, count).map(i -> i * stride).toArray(), inExtents ? extent() : 1);
  }

  /** Adds markers. A lone one stays on its own side, where the versions of MPI agree. */
  private TypeMap marked(Random random) {
    TypeMap lower = new TypeMap(MPI.LB, "LB", NONE, new int[] {0}, NONE);
    TypeMap upper = new TypeMap(MPI.UB, "UB", NONE, NONE, new int[] {0});
    int low = Arrays.stream(elements).min().orElse(0);
    int high = Arrays.stream(elements).max().orElse(0);
    boolean plain = size() > 0 && lowerMarks.length + upperMarks.length == 0;
    return switch (plain ? random.nextInt(3) : 2) {
      case 0 -> struct(new int[] {1, 1}, new int[] {high - random.nextInt(9), 0}, lower, this);
      case 1 -> struct(new int[] {1, 1}, new int[] {0, low + random.nextInt(9)}, this, upper);
      default -> struct(new int[] {1, 1, 1},
          new int[] {low - random.nextInt(7) + 3, 0, high + random.nextInt(9) - 3},
          lower, this, upper);
    };
  }

  private static TypeMap struct(int[] lengths, int[] places, TypeMap... parts) {
    Datatype[] types = Arrays.stream(parts).map(part -> part.datatype).toArray(Datatype[]::new);
    return combine(Datatype.Struct(lengths, places, types),
        "Struct(" + Arrays.deepToString(new Object[] {lengths, places, parts}) + ")",
        lengths, places, parts);
  }

  private TypeMap repeat(Datatype type, String opening, int[] lengths, int[] places, int unit) {
    return combine(type, opening + this + ")", lengths,
        Arrays.stream(places).map(place -> place * unit).toArray(),
        Collections.nCopies(lengths.length, this).toArray(TypeMap[]::new));
  }

  private static TypeMap combine(
      Datatype type, String text, int[] lengths, int[] places, TypeMap[] parts) {
    IntStream.Builder elements = IntStream.builder();
    IntStream.Builder lower = IntStream.builder();
    IntStream.Builder upper = IntStream.builder();
    for (int block = 0; block < parts.length; block++) {
      TypeMap part = parts[block];
      for (int item = 0; item < lengths[block]; item++) {
        int origin = places[block] + item * part.extent();
        Arrays.stream(part.elements).forEach(at -> elements.add(origin + at));
        Arrays.stream(part.lowerMarks).forEach(at -> lower.add(origin + at));
        Arrays.stream(part.upperMarks).forEach(at -> upper.add(origin + at));
      }
    }
    type.Commit();
    return new TypeMap(
        type, text, elements.build().toArray(), lower.build().toArray(), upper.build().toArray());
  }
}
