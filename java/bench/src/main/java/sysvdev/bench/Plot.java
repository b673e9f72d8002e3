package sysvdev.bench;

import java.math.BigDecimal;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;

/** An SVG of all ratios on a logarithmic axis: a stripe for each band, and a dot for each row. */
final class Plot {
  private static final int WIDTH = 960;
  private static final int LEFT = 280;
  private static final int RIGHT = 750;
  private static final int TOP = 62;
  private static final int STRIPE = 32;
  private static final String AHEAD = "#1d4ed8";
  private static final String BEHIND = "#c2410c";

  private final StringBuilder svg = new StringBuilder();
  private final double lowest;
  private final double highest;

  private Plot(List<Band> bands) {
    DoubleSummaryStatistics range = new DoubleSummaryStatistics();
    range.accept(1);
    bands.forEach(band -> band.ratios().forEach(ratio -> range.accept(ratio.value())));
    lowest = range.getMin() / 1.2;
    highest = range.getMax() * 1.2;
  }

  static String of(List<Band> bands) {
    return new Plot(bands).draw(bands);
  }

  private String draw(List<Band> bands) {
    int bottom = TOP + STRIPE * bands.size();
    add("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d'", WIDTH, bottom + 30);
    add(" font-family='sans-serif' font-size='12'>");
    add("<rect width='100%%' height='100%%' fill='white'/>");
    add("<text x='10' y='24' font-size='16'>sysvdev's time over the faster peer's</text>");
    add("<text x='10' y='44'>A dot is a row, and a bar the geometric mean.");
    add(" Left of 1, sysvdev is ahead.</text>");
    add("<text x='%d' y='%d' font-weight='bold'>Worst row</text>", RIGHT + 10, TOP - 8);
    for (int i = 0; i < bands.size(); i += 2) {
      add("<path d='M0 %dh%dv%dH0z' fill='#f3f4f6'/>", TOP + STRIPE * i, WIDTH, STRIPE);
    }
    axis(bottom);
    for (int i = 0; i < bands.size(); i++) {
      band(bands.get(i), TOP + STRIPE * i + STRIPE / 2);
    }
    return svg.append("</svg>\n").toString();
  }

  private void axis(int bottom) {
    List<Integer> digits = highest / lowest > 1e4 ? List.of(1) : List.of(1, 2, 5);
    int first = (int) Math.floor(Math.log10(lowest));
    for (int decade = first; decade < Math.log10(highest); decade++) {
      for (int digit : digits) {
        BigDecimal tick = BigDecimal.valueOf(digit).scaleByPowerOfTen(decade);
        double x = across(tick.doubleValue());
        if (x >= LEFT && x <= RIGHT) {
          String colour = tick.doubleValue() == 1 ? "black" : "#d1d5db";
          add("<path d='M%.1f %dV%d' stroke='%s'/>", x, TOP, bottom, colour);
          add("<text x='%.1f' y='%d' text-anchor='middle'>", x, bottom + 18);
          add("%s</text>", tick.toPlainString());
        }
      }
    }
  }

  private void band(Band band, int middle) {
    add("<text x='10' y='%d'>%s</text>", middle + 4, band.name());
    for (int i = 0; i < band.ratios().size(); i++) {
      double value = band.ratios().get(i).value();
      // Neighbours get different heights, so that they do not hide each other.
      int y = middle + ((2 * i + 2) % 5 - 2) * 5;
      add("<circle cx='%.1f' cy='%d' r='3'", across(value), y);
      add(" fill='%s' fill-opacity='0.65'/>", value > 1 ? BEHIND : AHEAD);
    }
    double mean = across(band.geometricMean());
    add("<path d='M%.1f %dv26' stroke='black' stroke-width='3'/>", mean, middle - 13);
    Band.Ratio worst = band.ratios().get(0);
    add("<path d='M%.1f %dH%d'", across(worst.value()) + 5, middle, RIGHT + 6);
    add(" stroke='#9ca3af' stroke-dasharray='1 3'/>");
    add("<text x='%d' y='%d'", RIGHT + 10, middle + 4);
    // An example's arguments would not fit.
    String row = worst.row().replaceFirst(" \\d.*", "");
    String colour = worst.value() > 1 ? BEHIND : AHEAD;
    add(" fill='%s'>%s (%s)</text>", colour, row, Band.format(worst.value()));
  }

  private double across(double ratio) {
    return LEFT + (RIGHT - LEFT) * Math.log(ratio / lowest) / Math.log(highest / lowest);
  }

  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
