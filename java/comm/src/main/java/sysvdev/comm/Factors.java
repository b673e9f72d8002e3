package sysvdev.comm;

import java.util.stream.IntStream;

/** Searches for the factors of a number whose greatest and least differ the least. */
final class Factors {
  private final int[] divisors;
  private final int[] trial;
  private int[] best;

  private Factors(int product, int count) {
    divisors =
        IntStream.rangeClosed(1, (int) Math.sqrt(product))
            .filter(divisor -> product % divisor == 0)
            .flatMap(divisor -> IntStream.of(divisor, product / divisor))
            .distinct()
            .sorted()
            .toArray();
    trial = new int[count];
  }

  /** Returns the factors in descending order. Of equally close ones it takes the smaller first. */
  static int[] balanced(int product, int count) {
    Factors search = new Factors(product, count);
    search.extend(0, product, product);
    return search.best;
  }

  private void extend(int chosen, int rest, int most) {
    if (rest == 1) {
      int[] found = trial.clone();
      for (int i = chosen; i < found.length; i++) {
        found[i] = 1;
      }
      if (best == null || spread(found) < spread(best)) {
        best = found;
      }
      return;
    }
    for (int i = 1; chosen < trial.length && i < divisors.length && divisors[i] <= most; i++) {
      if (rest % divisors[i] == 0) {
        trial[chosen] = divisors[i];
        extend(chosen + 1, rest / divisors[i], divisors[i]);
      }
    }
  }

  private static int spread(int[] factors) {
    return factors[0] - factors[factors.length - 1];
  }
}
