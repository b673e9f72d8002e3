package sysvdev.bench;

import java.math.BigDecimal;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleBinaryOperator;

/** An SVG of the ping-pong against message size, with both axes logarithmic. */
final class Plot {
  private static final int WIDTH = 850;
  private static final int HEIGHT = 440;
  private static final int LEFT = 70;
  private static final int RIGHT = 600;
  private static final int TOP = 45;
  private static final int BOTTOM = 390;
  private static final int FIRST_POWER = 3;
  private static final int LAST_POWER = 24;

  private final StringBuilder svg = new StringBuilder();
  private final Results results;
  private final DoubleBinaryOperator ofBytesAndMicros;
  private final int lowDecade;
  private final int highDecade;

  private Plot(Results results, DoubleBinaryOperator ofBytesAndMicros) {
    this.results = results;
    this.ofBytesAndMicros = ofBytesAndMicros;
    DoubleSummaryStatistics range = new DoubleSummaryStatistics();
    for (Contender contender : results.suite.contenders()) {
      results.suite.workloads().forEach(it -> range.accept(Math.log10(value(contender, it))));
    }
    lowDecade = (int) Math.floor(range.getMin());
    highDecade = (int) Math.floor(range.getMax()) + 1;
  }

  static String latency(Results results) {
    return new Plot(results, (bytes, micros) -> micros)
        .draw("Ping-pong: microseconds one way (lower is better)");
  }

  static String bandwidth(Results results) {
    return new Plot(results, (bytes, micros) -> bytes / micros / 1e3)
        .draw("Ping-pong: gigabytes per second (higher is better)");
  }

  private String draw(String title) {
    add("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d'", WIDTH, HEIGHT);
    add(
        " font-family='sans-serif' font-size='13'><rect width='100%%' height='100%%'"
            + " fill='white'/>");
    add("<text x='%d' y='26' font-size='16'>%s</text>", LEFT, title);
    for (int decade = lowDecade; decade <= highDecade; decade++) {
      double y = down(Math.pow(10, decade));
      String label = BigDecimal.ONE.scaleByPowerOfTen(decade).toPlainString();
      add("<path d='M%d %.1fH%d' stroke='#e5e7eb'/>", LEFT, y, RIGHT);
      add("<text x='%d' y='%.1f' text-anchor='end'>%s</text>", LEFT - 8, y + 4, label);
    }
    for (int power = FIRST_POWER; power <= LAST_POWER; power += 3) {
      double x = across(1 << power);
      String label = (1 << power % 10) + " " + List.of("B", "KiB", "MiB").get(power / 10);
      add("<path d='M%.1f %dV%d' stroke='#e5e7eb'/>", x, TOP, BOTTOM);
      add("<text x='%.1f' y='%d' text-anchor='middle'>%s</text>", x, BOTTOM + 22, label);
    }
    List<Contender> contenders = results.suite.contenders();
    for (int i = contenders.size() - 1; i >= 0; i--) {
      line(contenders.get(i), TOP + 10 + 24 * i);
    }
    return svg.append("</svg>\n").toString();
  }

  private void line(Contender contender, int legendY) {
    String dashes = contender == Contender.FLOOR ? "5 4" : "none";
    double width = contender == Contender.SYSVDEV ? 3 : 1.6;
    add("<g fill='none' stroke='%s' stroke-width='%.1f'", contender.colour, width);
    add(
        " stroke-dasharray='%s'><path d='M%d %dh22'/><polyline points='",
        dashes, RIGHT + 16, legendY);
    for (String workload : results.suite.workloads()) {
      add("%.1f,%.1f", across(bytes(workload)), down(value(contender, workload)));
    }
    add("'/></g><text x='%d' y='%d'>%s</text>", RIGHT + 44, legendY + 4, contender.label);
  }

  private double value(Contender contender, String workload) {
    return ofBytesAndMicros.applyAsDouble(bytes(workload), results.median(contender, workload));
  }

  private static int bytes(String workload) {
    return Integer.parseInt(workload.substring(workload.indexOf('/') + 1));
  }

  private static double across(int bytes) {
    double power = Math.log(bytes) / Math.log(2);
    return LEFT + (RIGHT - LEFT) * (power - FIRST_POWER) / (LAST_POWER - FIRST_POWER);
  }

  private double down(double value) {
    return BOTTOM - (BOTTOM - TOP) * (Math.log10(value) - lowDecade) / (highDecade - lowDecade);
  }

  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
