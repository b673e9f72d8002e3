package sysvdev.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The figures of one suite, turn by turn. */
final class Results {
  private final Suite suite;
  private final Map<Cell, List<Double>> turns = new HashMap<>();

  private record Cell(Contender contender, String row) {}

  Results(Suite suite) {
    this.suite = suite;
  }

  void add(Contender contender, String row, double figure) {
    turns.computeIfAbsent(new Cell(contender, row), cell -> new ArrayList<>()).add(figure);
  }

  List<Band> bands() {
    String peers = suite.peers().stream().map(it -> it.label).collect(Collectors.joining(", "));
    List<Band> bands = new ArrayList<>();
    for (Contender own : compared()) {
      List<Band.Ratio> ratios =
          suite.rows().stream().map(row -> new Band.Ratio(row, ratio(own, row))).toList();
      bands.add(new Band(suite.name() + ", " + own.label, peers, ratios));
    }
    return bands;
  }

  private List<Contender> compared() {
    return suite.peers().isEmpty() ? List.of() : suite.ours();
  }

  /** The median of the turns' own ratios, against the peer that makes it highest. */
  private double ratio(Contender own, String row) {
    List<Double> ours = turns.get(new Cell(own, row));
    double highest = 0;
    for (Contender peer : suite.peers()) {
      List<Double> theirs = turns.get(new Cell(peer, row));
      IntStream indices = IntStream.range(0, ours.size());
      highest = Math.max(highest, median(indices.mapToDouble(i -> ours.get(i) / theirs.get(i))));
    }
    return highest;
  }

  private static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** A Markdown table of medians and ratios, under a heading. */
  String table() {
    List<String> heading = new ArrayList<>(List.of("Row"));
    suite.contenders().forEach(contender -> heading.add(contender.label));
    compared().forEach(own -> heading.add("Ratio, " + own.label));
    StringBuilder table = new StringBuilder("### " + suite.name() + ": " + suite.title() + "\n\n");
    table.append(line(heading)).append("|---" + "|--:".repeat(heading.size() - 1) + "|\n");
    for (String row : suite.rows()) {
      List<String> cells = new ArrayList<>(List.of(row));
      for (Contender contender : suite.contenders()) {
        double figure = median(turns.get(new Cell(contender, row)).stream().mapToDouble(it -> it));
        cells.add(BigDecimal.valueOf(figure).round(new MathContext(3)).toPlainString());
      }
      compared().forEach(own -> cells.add(Band.format(ratio(own, row))));
      table.append(line(cells));
    }
    return table.toString();
  }

  static String line(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
