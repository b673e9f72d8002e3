package sysvdev.bench;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** The ratios of one interface in one suite, the worst first. */
record Band(String name, String peers, List<Ratio> ratios) {
  /** Our time over the faster peer's. */
  record Ratio(String row, double value) {
    @Override
    public String toString() {
      return row + " (" + format(value) + ")";
    }
  }

  Band {
    ratios = ratios.stream().sorted(Comparator.comparingDouble(Ratio::value).reversed()).toList();
  }

  double geometricMean() {
    return Math.exp(ratios.stream().mapToDouble(it -> Math.log(it.value)).sum() / ratios.size());
  }

  static String format(double ratio) {
    return String.format(Locale.ROOT, ratio < 0.1 ? "%.3f" : "%.2f", ratio);
  }
}
