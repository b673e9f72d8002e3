package conformance;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.User_function;

/** The reducing collectives against a fold in rank order. */
final class Reductions extends Suite {
  private static final Set<Kind> INTEGERS =
      EnumSet.of(Kind.BYTE, Kind.CHAR, Kind.SHORT, Kind.INT, Kind.LONG);
  private static final Set<Kind> NUMBERS =
      EnumSet.complementOf(EnumSet.of(Kind.BOOLEAN, Kind.OBJECT));
  private static final int MODULUS = 11;

  private enum Call { REDUCE, ALLREDUCE, REDUCE_SCATTER, SCAN }

  /** An operation on a type, with its model and a way to make its operands from noise. */
  private record Case(
      String name, Op op, Kind kind, TypeMap type, LongBinaryOperator model,
      LongUnaryOperator operand) {}

  public void reduce() {
    property(Call.REDUCE);
  }

  public void allreduce() {
    property(Call.ALLREDUCE);
  }

  public void reduceScatter() {
    property(Call.REDUCE_SCATTER);
  }

  public void scan() {
    property(Call.SCAN);
  }

  public void locationsTakeTheLowestIndexOfATie() {
    Kind[] kinds = {Kind.SHORT, Kind.INT, Kind.LONG, Kind.FLOAT, Kind.DOUBLE};
    Datatype[] types = {MPI.SHORT2, MPI.INT2, MPI.LONG2, MPI.FLOAT2, MPI.DOUBLE2};
    for (int i = 0; i < kinds.length; i++) {
      for (Call call : Call.values()) {
        locate(call, kinds[i], types[i], 1);
        locate(call, kinds[i], types[i], -1);
      }
    }
  }

  /** The operands span many magnitudes, so any other order of addition gives other bits. */
  public void floatingPointSumsAddInPairsEverywhere() throws InterruptedException {
    String[] hosts = new String[size];
    world.Allgather(
        new String[] {MPI.Get_processor_name()}, 0, 1, MPI.OBJECT, hosts, 0, 1, MPI.OBJECT);
    boolean isOnOneHost = Arrays.stream(hosts).allMatch(hosts[0]::equals);
    for (int length : ints(1, 7, 600, 5000, 150_000)) {
      trial = length + " doubles";
      double[] own = new double[length];
      Arrays.setAll(own, i -> term(rank, i));
      double[] first = new double[length];
      world.Allreduce(own, 0, first, 0, length, MPI.DOUBLE, MPI.SUM);
      for (int i = 0; i < length; i++) {
        double sum = inPairs(0, size, i);
        // Each host adds its own ranks first.
        expect(isOnOneHost ? first[i] == sum : Math.abs(first[i] - sum) <= Math.ulp(0x1p95) * size,
            "a sum is off");
      }
      double[] other = first.clone();
      world.Bcast(other, 0, length, MPI.DOUBLE, 0);
      expect(Arrays.equals(first, other), "rank 0 has other bits");
      for (int late : ints(0, size / 2, size - 1)) {
        Thread.sleep(rank == late ? 3 : 0);
        world.Allreduce(own, 0, other, 0, length, MPI.DOUBLE, MPI.SUM);
        expect(Arrays.equals(first, other), "the bits depend on which rank comes last");
      }
    }
  }

  /** Concatenation does not commute, and its results grow. */
  public void objectsCombineInRankOrder() {
    Op join = new Op(new User_function() {
      @Override
      public void Call(Object in, int from, Object inout, int to, int count, Datatype type) {
        for (int i = 0; i < count; i++) {
          ((Object[]) inout)[to + i] = "" + ((Object[]) in)[from + i] + ((Object[]) inout)[to + i];
        }
      }
    }, false);
    String[] all = new String[1];
    world.Allreduce(new String[] {rank + ", "}, 0, all, 0, 1, MPI.OBJECT, join);
    equal(Arrays.toString(upTo(size)).substring(1).replace("]", ", "), all[0], "the text");
    join.finalize();
  }

  public void functionGetsLongOperandsInPiecesOfWholeItems() {
    Datatype triple = Datatype.Contiguous(3, MPI.LONG);
    int count = 10_000;
    // Like many real functions, it ignores the offsets.
    Op add = new Op(new User_function() {
      @Override
      public void Call(Object in, int from, Object inout, int to, int items, Datatype type) {
        expect(((long[]) in).length <= (32 << 10) / Long.BYTES, "an operand is copied whole");
        for (int i = 0; i < 3 * items; i++) {
          ((long[]) inout)[i] += ((long[]) in)[i] * (i % 3);
        }
      }
    }, true);
    long[] data = new long[3 * count];
    Arrays.setAll(data, i -> i % 3 == 2 ? 0 : i);
    world.Allreduce(data, 0, data, 0, count, triple, add);
    for (int i = 0; i < data.length; i++) {
      equal(i % 3 == 2 ? 0 : i % 3 == 1 ? (long) size * i : (long) i, data[i], "element " + i);
    }
  }

  public void functionThatThrowsFailsOnlyItsCall() {
    for (int count : ints(1, 400, 20_000)) {
      trial = count + " doubles";
      Op broken = new Op(new User_function() {
        @Override
        public void Call(Object in, int from, Object inout, int to, int items, Datatype type) {
          throw new ArithmeticException("no sum today");
        }
      }, true);
      try {
        world.Allreduce(new double[count], 0, new double[count], 0, count, MPI.DOUBLE, broken);
        equal(1, size, "the number of ranks in a call that needed no function");
      } catch (ArithmeticException | MPIException e) {
        expect(e.getMessage().contains("no sum today"), "the cause is lost in " + e);
      }
      int[] total = {1};
      world.Allreduce(total, 0, total, 0, 1, MPI.INT, MPI.SUM);
      equal(size, total[0], "the next sum");
    }
  }

  /** Splits the ranks at the largest power of two below their count, and so on. */
  private static double inPairs(int first, int count, int index) {
    int earlier = Integer.highestOneBit(count - 1);
    return count == 1
        ? term(first, index)
        : inPairs(first, earlier, index) + inPairs(first + earlier, count - earlier, index);
  }

  private static double term(int member, int index) {
    long bits = Store.noise(0, member, index);
    return Math.scalb((double) bits, (int) (bits & 31));
  }

  private void property(Call call) {
    Intracomm shuffled = shuffledWorld();
    List<Case> cases = builtInCases();
    for (Kind kind : EnumSet.complementOf(EnumSet.of(Kind.BOOLEAN))) {
      cases.add(userCase(kind, 0, true));
      cases.add(userCase(kind, 0, false));
      cases.add(userCase(kind, 2, false));
    }
    for (Case tried : cases) {
      run(call, drawFrom(world, shuffled), tried, drawLength(tried.kind));
    }
    run(call, world, builtIn("SUM", MPI.SUM, Kind.DOUBLE, Long::sum), LARGE_BYTES / 8 + 1);
    Case ordered = userCase(Kind.LONG, 0, false);
    run(call, shuffled, ordered, LARGE_BYTES / 64 + 1);
    ordered.op.free();
    shuffled.Free();
  }

  private static List<Case> builtInCases() {
    List<Case> cases = new ArrayList<>();
    for (Kind kind : NUMBERS) {
      cases.add(builtIn("MAX", MPI.MAX, kind, Math::max));
      cases.add(builtIn("MIN", MPI.MIN, kind, Math::min));
      cases.add(builtIn("SUM", MPI.SUM, kind, Long::sum));
      cases.add(builtIn("PROD", MPI.PROD, kind, (a, b) -> a * b));
    }
    for (Kind kind : INTEGERS) {
      cases.add(builtIn("BAND", MPI.BAND, kind, (a, b) -> a & b));
      cases.add(builtIn("BOR", MPI.BOR, kind, (a, b) -> a | b));
      cases.add(builtIn("BXOR", MPI.BXOR, kind, (a, b) -> a ^ b));
    }
    cases.add(builtIn("LAND", MPI.LAND, Kind.BOOLEAN, (a, b) -> a & b));
    cases.add(builtIn("LOR", MPI.LOR, Kind.BOOLEAN, (a, b) -> a | b));
    cases.add(builtIn("LXOR", MPI.LXOR, Kind.BOOLEAN, (a, b) -> a ^ b));
    return cases;
  }

  /** Integers wrap round as in Java. Floating-point operands are small, so nothing is rounded. */
  private static Case builtIn(String name, Op op, Kind kind, LongBinaryOperator model) {
    boolean floating = kind == Kind.FLOAT || kind == Kind.DOUBLE;
    long bound = op == MPI.PROD ? 3 : 1000;
    return new Case(name, op, kind, TypeMap.basic(kind), model,
        floating ? bits -> bits % bound : kind::narrow);
  }

  private Case userCase(Kind kind, int depth, boolean commutes) {
    TypeMap type = TypeMap.draw(random, kind, depth, true);
    LongBinaryOperator model = commutes ? (a, b) -> (a + b) % 127 : Reductions::compose;
    User_function function = new User_function() {
      @Override
      public void Call(Object in, int from, Object inout, int to, int count, Datatype datatype) {
        expect(datatype == type.datatype, "the function is given another datatype");
        for (int n = 0; n < count * type.size(); n++) {
          int at = type.locate(n);
          kind.set(inout, to + at,
              model.applyAsLong(kind.get(in, from + at), kind.get(inout, to + at)));
        }
      }
    };
    return new Case(commutes ? "a commutative function" : "an ordered function",
        new Op(function, commutes), kind, type, model,
        bits -> MODULUS + Math.floorMod(bits, MODULUS * (MODULUS - 1)));
  }

  /** Composes maps x to ax + b, written as two digits: associative, and not commutative. */
  private static long compose(long f, long g) {
    long slope = f / MODULUS * (g / MODULUS) % MODULUS;
    return slope * MODULUS + (f / MODULUS * (g % MODULUS) + f) % MODULUS;
  }

  private void run(Call call, Intracomm comm, Case tried, int length) {
    Kind kind = tried.kind;
    int count = length / Math.max(1, tried.type.size());
    Shares shares = new Shares(call, comm, count);
    Placement from = new Placement(random, tried.type, false, count);
    Placement to = new Placement(random, tried.type, false, count);
    boolean aliased = random.nextInt(4) == 0;
    boolean omitUnused = random.nextBoolean() && !shares.receives;
    long salt = random.nextLong();
    int me = comm.Rank();
    trial = tried.name + " as member " + me + ", root " + shares.root
        + (aliased ? ", in one buffer, " : ", ") + from + " to " + to;

    Store source = new Store(kind, Math.max(from.length, aliased ? to.length : 0),
        Store.noise(salt, me, -1), i -> tried.operand.applyAsLong(Store.noise(salt, me, i)));
    Store target = aliased ? source : Store.noisy(kind, to.length, ~salt, me);
    for (int n = 0; n < shares.items * tried.type.size(); n++) {
      int index = from.index(0, shares.first * tried.type.size() + n);
      long value = tried.operand.applyAsLong(Store.noise(salt, 0, index));
      for (int member = 1; member < shares.contributors; member++) {
        value = tried.model.applyAsLong(
            value, tried.operand.applyAsLong(Store.noise(salt, member, index)));
      }
      target.expected[to.index(0, n)] = kind.narrow(value);
    }
    shares.make(source.buffer, from.offset, omitUnused ? null : target.buffer, to.offset,
        tried.type.datatype, tried.op);
    target.verify("the receive buffer");
    source.verify("the send buffer");
  }

  /** Runs MAXLOC if the sign is 1, and MINLOC if it is -1. */
  private void locate(Call call, Kind kind, Datatype pair, int sign) {
    int count = drawLength(kind) / 2;
    trial = call + " of " + count + " pairs of " + kind + ", sign " + sign;
    Shares shares = new Shares(call, world, count);
    long salt = random.nextLong();
    Store source =
        new Store(kind, 1 + 2 * count, salt >> rank, i -> Store.noise(salt, rank, i) % 3);
    Store target = Store.noisy(kind, 3 + 2 * count, ~salt, rank);
    for (int n = 0; n < shares.items; n++) {
      int at = 1 + 2 * (shares.first + n);
      for (int member = 0; member < shares.contributors; member++) {
        long value = Store.noise(salt, member, at) % 3;
        long index = Store.noise(salt, member, at + 1) % 3;
        long lead = sign * (value - target.expected[3 + 2 * n]);
        if (member == 0 || lead > 0 || lead == 0 && index < target.expected[4 + 2 * n]) {
          target.expected[3 + 2 * n] = value;
          target.expected[4 + 2 * n] = index;
        }
      }
    }
    shares.make(source.buffer, 1, target.buffer, 3, pair, sign > 0 ? MPI.MAXLOC : MPI.MINLOC);
    target.verify("the receive buffer");
    source.verify("the send buffer");
  }

  /** Which items of the result a call gives this rank, and how many ranks go into them. */
  private final class Shares {
    final int root = random.nextInt(size);
    final boolean receives;
    final int first;
    final int items;
    final int contributors;
    private final Call call;
    private final Intracomm comm;
    private final int count;
    private final int[] counts = new int[size];

    Shares(Call call, Intracomm comm, int count) {
      this.call = call;
      this.comm = comm;
      this.count = count;
      int[] cuts = random.ints(size + 1, 0, count + 1).sorted().toArray();
      cuts[0] = 0;
      cuts[size] = count;
      Arrays.setAll(counts, member -> cuts[member + 1] - cuts[member]);
      int me = comm.Rank();
      receives = call != Call.REDUCE || me == root;
      first = call == Call.REDUCE_SCATTER ? cuts[me] : 0;
      items = call == Call.REDUCE_SCATTER ? counts[me] : receives ? count : 0;
      contributors = call == Call.SCAN ? me + 1 : size;
    }

    void make(Object source, int from, Object target, int to, Datatype type, Op op) {
      switch (call) {
        case REDUCE -> comm.Reduce(source, from, target, to, count, type, op, root);
        case ALLREDUCE -> comm.Allreduce(source, from, target, to, count, type, op);
        case SCAN -> comm.Scan(source, from, target, to, count, type, op);
        default -> comm.Reduce_scatter(source, from, target, to, counts, type, op);
      }
    }
  }
}
