package sysvdev.bench;

import java.util.List;
import java.util.stream.Collectors;

/** One table of all bands, and every row in which a peer is ahead. */
final class Summary {
  private Summary() {}

  static String of(List<Band> bands, List<String> failedSuites) {
    StringBuilder table = new StringBuilder();
    table.append("| Suite, interface | Against | Rows | Geometric mean | Worst row |\n");
    table.append("|---|---|--:|--:|---|\n");
    StringBuilder losses = new StringBuilder();
    for (Band band : bands) {
      String rows = Integer.toString(band.ratios().size());
      String mean = Band.format(band.geometricMean());
      String worst = band.ratios().get(0).toString();
      table.append(Results.line(List.of(band.name(), band.peers(), rows, mean, worst)));
      String above =
          band.ratios().stream()
              .filter(ratio -> ratio.value() > 1)
              .map(Band.Ratio::toString)
              .collect(Collectors.joining(", "));
      if (!above.isEmpty()) {
        losses.append("- **" + band.name() + ":** " + above + "\n");
      }
    }
    table.append(losses.isEmpty() ? "\nNo row is above 1.\n" : "\nRows above 1:\n\n" + losses);
    if (!failedSuites.isEmpty()) {
      table.append("\nFailed, and left out: " + String.join(", ", failedSuites) + ".\n");
    }
    return table.toString();
  }
}
