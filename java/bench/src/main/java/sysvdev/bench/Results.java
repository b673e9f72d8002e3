package sysvdev.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The figures of one suite over all rounds. */
final class Results {
  final Suite suite;
  private final Map<List<Object>, List<Double>> samples = new HashMap<>();

  Results(Suite suite) {
    this.suite = suite;
  }

  void add(Contender contender, Map<String, Double> figures) {
    figures.forEach(
        (workload, figure) ->
            samples
                .computeIfAbsent(List.of(contender, workload), key -> new ArrayList<>())
                .add(figure));
  }

  double median(Contender contender, String workload) {
    List<Double> sorted = samples.get(List.of(contender, workload)).stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  /** A Markdown table under a heading. */
  String table() {
    List<String> heading = new ArrayList<>(List.of("Workload"));
    suite.contenders().forEach(contender -> heading.add(contender.label));
    if (!suite.peers().isEmpty()) {
      heading.add(suite.peers().size() > 1 ? "sysvdev ÷ faster C" : "Ratio");
    }
    StringBuilder table = new StringBuilder("### " + suite.title() + "\n\n" + row(heading));
    table.append("|---").append("|--:".repeat(heading.size() - 1)).append("|\n");
    for (String workload : suite.workloads()) {
      List<String> cells = new ArrayList<>(List.of(workload));
      suite.contenders().forEach(contender -> cells.add(rounded(median(contender, workload))));
      double own = median(suite.contenders().get(0), workload);
      suite.peers().stream()
          .mapToDouble(peer -> median(peer, workload))
          .min()
          .ifPresent(best -> cells.add(String.format(Locale.ROOT, "%.2f", own / best)));
      table.append(row(cells));
    }
    return table.toString();
  }

  private static String row(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }

  private static String rounded(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).toPlainString();
  }
}
