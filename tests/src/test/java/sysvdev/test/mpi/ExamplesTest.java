package sysvdev.test.mpi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Result;

/** The examples give the right answers. The two that are timed run on MPJ Express too. */
class ExamplesTest {
  @Test
  void hello() {
    assertEquals(List.of("Hello from rank 0 of 2", "Hello from rank 1 of 2"),
        Job.of("Hello").run().assertSuccess().lines().stream().sorted().toList());
  }

  @Test
  void pi() {
    assertEquals(Math.PI, numberAfter("pi is about", Job.of("Pi").ranks(3).run()), 1e-11);
  }

  @ParameterizedTest
  @CsvSource({"BUNDLED, 3, 23", "BUNDLED, 4, 3", "MPJ_EXPRESS, 3, 23"})
  void heat(Front front, int ranks, int side, @TempDir Path folder) throws IOException {
    Path picture = folder.resolve("heat.png");
    Result result = Job.of("Heat").on(front).ranks(ranks).args(side, 200, picture).run();
    assertTrue(numberAfter("elapsed", result) > 0);

    double[][] plate = plateAfter(200, side);
    BufferedImage image = ImageIO.read(picture.toFile());
    assertEquals(List.of(side, side), List.of(image.getWidth(), image.getHeight()));
    double sum = 0;
    for (int y = 0; y < side; y++) {
      for (int x = 0; x < side; x++) {
        Color pixel = new Color(image.getRGB(x, y));
        float hue = Color.RGBtoHSB(pixel.getRed(), pixel.getGreen(), pixel.getBlue(), null)[0];
        assertEquals(plate[y + 1][x + 1], 1 - 1.5 * hue, 0.002, "pixel " + x + ", " + y);
        sum += plate[y + 1][x + 1];
      }
    }
    assertEquals(sum / side / side, numberAfter("mean temperature", result), 1e-12);
  }

  /** In exact arithmetic the method ends within as many steps as there are unknowns. */
  @ParameterizedTest
  @CsvSource({"BUNDLED, 3, 20", "BUNDLED, 5, 2", "MPJ_EXPRESS, 3, 20"})
  void conjugateGradient(Front front, int ranks, int side) {
    Result result = Job.of("ConjugateGradient").on(front).ranks(ranks).args(side, 9999).run();
    assertEquals(0, numberAfter("error", result), 1e-8);
    assertTrue(numberAfter("after", result) <= side * side, result::toString);
    assertTrue(numberAfter("elapsed", result) > 0);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void taskFarm(int ranks) {
    Job.of("TaskFarm").ranks(ranks).args(100_000).run()
        .assertSuccess().assertOut("9592 primes below 100000");
  }

  private static double[][] plateAfter(int steps, int side) {
    double[][] plate = new double[side + 2][side + 2];
    for (int step = 0; step < steps; step++) {
      double[][] next = new double[side + 2][side + 2];
      for (int y = 1; y <= side; y++) {
        for (int x = 1; x <= side; x++) {
          double above = y == 1 ? 1 : plate[y - 1][x];
          next[y][x] = (above + plate[y + 1][x] + plate[y][x - 1] + plate[y][x + 1]) / 4;
        }
      }
      plate = next;
    }
    return plate;
  }

  private static double numberAfter(String label, Result result) {
    Matcher number = Pattern.compile(label + " (\\S+)").matcher(result.assertSuccess().out());
    assertTrue(number.find(), result::toString);
    return Double.parseDouble(number.group(1));
  }
}
